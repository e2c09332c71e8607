; pass: tile
; launch: 128 64
; Four neighbours in a row move as one vector.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
sample_resource(0)_sampler(0) r0, v0.xy00
add o0.x, r0.x, r0.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = pixel.y
; %3: i32 = parameter #0
; %4: i32 = imul %2, %3
; %5: i32 = iadd %1, %4
; %6: i32 = fetch #0.x %5, true
; %7: f32 = as_float %6
; %8: f32 = fadd %7, %7
; %9: i32 = as_int %8
; %10: i32 = parameter #1
; %11: i32 = imul %2, %10
; %12: i32 = iadd %1, %11
; store #1.x %12, true, %9
; after:
; %1: i32 = pixel.x
; %2: i32 = imul %1, 4
; %3: i32 = parameter #0
; %4: i32 = iadd %2, %3
; %5: i32 = pixel.y
; %6: i32 = parameter #1
; %7: i32 = iadd %5, %6
; %8: i32 = parameter #2
; %9: i32 = imul %7, %8
; %10: i32 = iadd %4, %9
; %11: i32 = ushr %10, 2
; %12: i32 = fetch #0.x %11, true
; %13: i32 = fetch #0.y %11, true
; %14: i32 = fetch #0.z %11, true
; %15: i32 = fetch #0.w %11, true
; %16: f32 = as_float %12
; %17: f32 = as_float %13
; %18: f32 = as_float %14
; %19: f32 = as_float %15
; %20: f32 = fadd %16, %16
; %21: f32 = fadd %17, %17
; %22: f32 = fadd %18, %18
; %23: f32 = fadd %19, %19
; %24: i32 = as_int %20
; %25: i32 = as_int %21
; %26: i32 = as_int %22
; %27: i32 = as_int %23
; %28: i32 = parameter #3
; %29: i32 = imul %7, %28
; %30: i32 = iadd %4, %29
; %31: i32 = ushr %30, 2
; store #1.x %31, true, %24
; store #1.y %31, true, %25
; store #1.z %31, true, %26
; store #1.w %31, true, %27
