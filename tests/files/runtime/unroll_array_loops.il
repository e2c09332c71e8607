; pass: unroll-array-loops
; An array of two words is filled in a loop, one of them under a condition that stays.
il_ps_2_0
dcl_output_generic o0
dcl_indexed_temp_array x0[2]
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 2, 0
whileloop
ige r2.x, r0.x, l0.z
break_logicalnz r2.x
ilt r2.x, r0.x, cb0[0].y
if_logicalnz r2.x
iadd x0[r0.x].x, r0.x, cb0[0].x
endif
iadd r0.x, r0.x, l0.y
endloop
imul o0.x, x0[0].x, x0[1].x
end

; ---- expected
; before:
; array #0[2]
; set #0 0
; %1: i32 = load_constant #0.y 0
; %2: i32 = load_constant #0.x 0
; loop {
;   %3: i32 = get #0
;   %4: bool = sge %3, 2
;   if %4 {
;     break
;   }
;   %5: bool = slt %3, %1
;   if %5 {
;     %6: i32 = iadd %3, %2
;     store_array #0.x %3, %6
;   }
;   %7: i32 = iadd %3, 1
;   set #0 %7
; }
; %8: i32 = load_array #0.x 0
; %9: i32 = load_array #0.x 1
; %10: i32 = imul %8, %9
; store_output #0.x %10
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
; after:
; array #0[2]
; %1: i32 = load_constant #0.y 0
; %2: i32 = load_constant #0.x 0
; %3: bool = slt 0, %1
; %4: i32 = select %3, %2, 0
; %5: bool = slt 1, %1
; %6: i32 = iadd %2, 1
; %7: i32 = select %5, %6, 0
; %8: i32 = imul %4, %7
; store_output #0.x %8
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
