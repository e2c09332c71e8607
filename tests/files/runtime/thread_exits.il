; pass: thread-exits
; while (i < n && g[i] != 0) ++i
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 0, 0
whileloop
ilt r1.x, r0.x, cb0[0].x
mov r2.x, l0.x
if_logicalnz r1.x
itof r3.x, r0.x
sample_resource(0)_sampler(0) r3, r3.x000
ine r2.x, r3.x, l0.x
endif
break_logicalz r2.x
iadd r0.x, r0.x, l0.y
endloop
mov o0.x, r0.x
end

; ---- expected
; before:
; set #0 0
; %1: i32 = load_constant #0.x 0
; loop {
;   %2: i32 = get #0
;   %3: bool = slt %2, %1
;   set #1 false
;   if %3 {
;     %4: f32 = stof %2
;     %5: i32 = sample #0.x %4, 0.0f
;     %6: bool = ine %5, 0
;     set #1 %6
;   }
;   %7: bool = get #1
;   %8: bool = not %7
;   if %8 {
;     break
;   }
;   %9: i32 = iadd %2, 1
;   set #0 %9
; }
; %10: i32 = get #0
; store_output #0.x %10
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
; after:
; set #0 0
; %1: i32 = load_constant #0.x 0
; loop {
;   %2: i32 = get #0
;   %3: bool = sge %2, %1
;   if %3 {
;     break
;   }
;   %4: f32 = stof %2
;   %5: i32 = sample #0.x %4, 0.0f
;   %6: bool = ieq %5, 0
;   if %6 {
;     break
;   }
;   %7: i32 = iadd %2, 1
;   set #0 %7
; }
; %8: i32 = get #0
; store_output #0.x %8
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
