; pass: add-unchecked-loops
; launch: 2048 64
; The interior has removed the clamps, and the loads still go in batches.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 0, 1, 2000, 0
whileloop
ige r2.x, r0.x, l0.z
break_logicalnz r2.x
itof r2.x, r0.x
sample_resource(0)_sampler(0) r3, r2.x000
iadd r1.x, r1.x, r3.x
iadd r0.x, r0.x, l0.y
endloop
mov o0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = imul %1, 4
; %3: i32 = parameter #0
; %4: i32 = iadd %2, %3
; %5: i32 = pixel.y
; %6: i32 = parameter #1
; %7: i32 = iadd %5, %6
; set #0 0
; set #1 0
; loop {
;   %8: i32 = get #0
;   %9: bool = sge %8, 2000
;   if %9 {
;     break
;   }
;   %10: i32 = fetch #0.x %8, true
;   %11: i32 = get #1
;   %12: i32 = iadd %10, %11
;   set #1 %12
;   %13: i32 = iadd %8, 1
;   set #0 %13
; }
; %14: i32 = get #1
; %15: i32 = parameter #2
; %16: i32 = imul %7, %15
; %17: i32 = iadd %4, %16
; %18: i32 = ushr %17, 2
; store #1.x %18, true, %14
; store #1.y %18, true, %14
; store #1.z %18, true, %14
; store #1.w %18, true, %14
; after:
; (157 lines)
