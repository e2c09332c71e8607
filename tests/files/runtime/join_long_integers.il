; pass: join-long-integers
; A sum with its carry.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
ftoi r0, v0
iadd r1.x, r0.x, cb0[0].x
ult r2.x, r1.x, r0.x
iadd r1.y, r0.y, cb0[0].y
iadd r1.y, r1.y, r2.x_neg(xyzw)
ixor o0.x, r1.x, r1.y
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
; %8: i32 = iadd %3, %7
; %9: bool = ult %8, %3
; %10: i32 = mask %9
; %11: i32 = parameter #3
; %12: i32 = iadd %6, %11
; %13: i32 = isub %12, %10
; %14: i32 = xor %8, %13
; %15: i32 = parameter #4
; %16: i32 = imul %6, %15
; %17: i32 = iadd %3, %16
; store #0.x %17, true, %14
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; %7: i32 = parameter #2
; %8: i32 = parameter #3
; %9: f64 = make_double %3, %6
; %10: f64 = make_double %7, %8
; %11: f64 = long_add %9, %10
; %12: i32 = low_word %11
; %13: i32 = high_word %11
; %14: i32 = xor %12, %13
; %15: i32 = parameter #4
; %16: i32 = imul %6, %15
; %17: i32 = iadd %3, %16
; store #0.x %17, true, %14
