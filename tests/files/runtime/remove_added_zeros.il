; pass: remove-added-zeros
; A vector of coordinates steps along x alone.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 1.0, 0, 0, 0
add r0, cb0[0], l0
sample_resource(0)_sampler(0) r1, r0.xy00
mov o0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = parameter #0
; %2: f32 = as_float %1
; %3: f32 = fadd %2, 1.0f
; %4: i32 = parameter #1
; %5: f32 = as_float %4
; %6: f32 = fadd %5, 0.0f
; %7: i32 = parameter #2
; %8: i32 = iadd %7, -1
; %9: i32 = to_index %6, %8
; %10: i32 = parameter #3
; %11: i32 = imul %9, %10
; %12: i32 = parameter #4
; %13: i32 = iadd %12, -1
; %14: i32 = to_index %3, %13
; %15: i32 = iadd %11, %14
; %16: i32 = fetch #0.x %15, true
; %17: i32 = parameter #5
; %18: i32 = pixel.y
; %19: i32 = imul %17, %18
; %20: i32 = pixel.x
; %21: i32 = iadd %19, %20
; store #1.x %21, true, %16
; after:
; %1: i32 = parameter #0
; %2: f32 = as_float %1
; %3: f32 = fadd %2, 1.0f
; %4: i32 = parameter #1
; %5: f32 = as_float %4
; %6: i32 = parameter #2
; %7: i32 = iadd %6, -1
; %8: i32 = to_index %5, %7
; %9: i32 = parameter #3
; %10: i32 = imul %8, %9
; %11: i32 = parameter #4
; %12: i32 = iadd %11, -1
; %13: i32 = to_index %3, %12
; %14: i32 = iadd %10, %13
; %15: i32 = fetch #0.x %14, true
; %16: i32 = parameter #5
; %17: i32 = pixel.y
; %18: i32 = imul %16, %17
; %19: i32 = pixel.x
; %20: i32 = iadd %18, %19
; store #1.x %20, true, %15
