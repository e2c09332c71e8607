; pass: add-unchecked-loops
; A loop up to a constant gets an unrolled copy without clamps.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 3, 0
whileloop
ige r2.x, r0.x, cb0[0].x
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
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; set #0 0
; set #1 0
; %7: i32 = parameter #2
; %8: i32 = parameter #3
; %9: i32 = iadd %8, -1
; loop {
;   %10: i32 = get #0
;   %11: bool = sge %10, %7
;   if %11 {
;     break
;   }
;   %12: i32 = smax %10, 0
;   %13: i32 = smin %9, %12
;   %14: i32 = fetch #0.x %13, true
;   %15: i32 = get #1
;   %16: i32 = iadd %14, %15
;   set #1 %16
;   %17: i32 = iadd %10, 1
;   set #0 %17
; }
; %18: i32 = get #1
; %19: i32 = parameter #4
; %20: i32 = imul %6, %19
; %21: i32 = iadd %3, %20
; store #1.x %21, true, %18
; after:
; (184 lines)
