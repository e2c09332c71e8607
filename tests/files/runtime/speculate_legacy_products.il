; pass: speculate-legacy-products
; A chain of products is tested for NaN once.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
sample_resource(0)_sampler(0) r0, v0.xy00
mad r1.x, r0.x, cb0[0].x, cb0[0].y
mad r1.x, r1.x, r0.x, cb0[0].z
mad o0.x, r1.x, r0.x, cb0[0].w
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
; %8: i32 = imul %6, %7
; %9: i32 = iadd %3, %8
; %10: i32 = fetch #0.x %9, true
; %11: f32 = as_float %10
; %12: i32 = parameter #3
; %13: f32 = as_float %12
; %14: i32 = parameter #4
; %15: f32 = as_float %14
; %16: f32 = fmad_zero %11, %13, %15
; %17: i32 = parameter #5
; %18: f32 = as_float %17
; %19: f32 = fmad_zero %16, %11, %18
; %20: i32 = parameter #6
; %21: f32 = as_float %20
; %22: f32 = fmad_zero %19, %11, %21
; %23: i32 = as_int %22
; %24: i32 = parameter #7
; %25: i32 = imul %6, %24
; %26: i32 = iadd %3, %25
; store #1.x %26, true, %23
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; %7: i32 = parameter #2
; %8: i32 = imul %6, %7
; %9: i32 = iadd %3, %8
; %10: i32 = fetch #0.x %9, true
; %11: f32 = as_float %10
; %12: i32 = parameter #3
; %13: f32 = as_float %12
; %14: i32 = parameter #4
; %15: f32 = as_float %14
; %16: f32 = fmad %11, %13, %15
; %17: i32 = parameter #5
; %18: f32 = as_float %17
; %19: f32 = fmad %16, %11, %18
; %20: i32 = parameter #6
; %21: f32 = as_float %20
; %22: f32 = fmad %19, %11, %21
; %23: bool = fne %22, %22
; %24: f32 = fmad_zero %11, %13, %15
; %25: f32 = fmad_zero %24, %11, %18
; %26: f32 = fmad_zero %25, %11, %21
; %27: f32 = select %23, %26, %22
; %28: i32 = as_int %27
; %29: i32 = parameter #7
; %30: i32 = imul %6, %29
; %31: i32 = iadd %3, %30
; store #1.x %31, true, %28
