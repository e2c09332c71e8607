; pass: extract-prelude
; The host computes what is the same for all threads, and a divisor's multiplier.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_cb cb0[1]
ftoi r0.x, v0.x
imul r1.x, cb0[0].x, cb0[0].y
udiv o0.x, r0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; %7: i32 = parameter #2
; %8: i32 = parameter #3
; %9: i32 = imul %7, %8
; %10: i32 = udiv %3, %9
; %11: i32 = parameter #4
; %12: i32 = imul %6, %11
; %13: i32 = iadd %3, %12
; store #0.x %13, true, %10
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; %7: i32 = parameter #2
; %8: i32 = umulhi %3, %7
; %9: i32 = parameter #3
; %10: i32 = isub %3, %8
; %11: i32 = ushr %10, %9
; %12: i32 = iadd %8, %11
; %13: i32 = parameter #4
; %14: i32 = ushr %12, %13
; %15: i32 = parameter #5
; %16: i32 = or %14, %15
; %17: i32 = parameter #6
; %18: i32 = imul %6, %17
; %19: i32 = iadd %3, %18
; store #0.x %19, true, %16
