; pass: branch-on-interior
; launch: 1025 128
; Far from the edges, a stencil needs no clamps.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 0, 1.0, 0, 0
add r0, v0, l0
sub r1, v0, l0
sample_resource(0)_sampler(0) r0, r0.xy00
sample_resource(0)_sampler(0) r1, r1.xy00
add o0.x, r0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = pixel.y
; %3: i32 = iadd %2, 1
; %4: i32 = parameter #0
; %5: i32 = iadd %4, -1
; %6: i32 = smin %3, %5
; %7: i32 = parameter #1
; %8: i32 = imul %6, %7
; %9: i32 = iadd %1, %8
; %10: i32 = fetch #0.x %9, true
; %11: i32 = iadd %2, -1
; %12: i32 = smax %11, 0
; %13: i32 = smin %12, %5
; %14: i32 = imul %7, %13
; %15: i32 = iadd %1, %14
; %16: i32 = fetch #0.x %15, true
; %17: f32 = as_float %10
; %18: f32 = as_float %16
; %19: f32 = fadd %17, %18
; %20: i32 = as_int %19
; %21: i32 = parameter #2
; %22: i32 = imul %2, %21
; %23: i32 = iadd %1, %22
; store #1.x %23, true, %20
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = isub %1, %2
; %4: i32 = parameter #1
; %5: bool = ult %3, %4
; %6: i32 = pixel.y
; %7: i32 = parameter #2
; %8: i32 = isub %6, %7
; %9: i32 = parameter #3
; %10: bool = ult %8, %9
; %11: bool = and %5, %10
; if %11 {
;   %12: i32 = iadd %6, 1
;   %13: i32 = parameter #4
;   %14: i32 = imul %12, %13
;   %15: i32 = iadd %1, %14
;   %16: i32 = fetch #0.x %15, true
;   %17: i32 = iadd %6, -1
;   %18: i32 = imul %13, %17
;   %19: i32 = iadd %1, %18
;   %20: i32 = fetch #0.x %19, true
;   %21: f32 = as_float %16
;   %22: f32 = as_float %20
;   %23: f32 = fadd %21, %22
;   %24: i32 = as_int %23
;   %25: i32 = parameter #5
;   %26: i32 = imul %6, %25
;   %27: i32 = iadd %1, %26
;   store #1.x %27, true, %24
; } else {
;   %28: i32 = iadd %6, 1
;   %29: i32 = parameter #6
;   %30: i32 = iadd %29, -1
;   %31: i32 = smin %28, %30
;   %32: i32 = parameter #4
;   %33: i32 = imul %31, %32
;   %34: i32 = iadd %33, %1
;   %35: i32 = fetch #0.x %34, true
;   %36: i32 = iadd %6, -1
;   %37: i32 = smax %36, 0
;   %38: i32 = smin %37, %30
;   %39: i32 = imul %32, %38
;   %40: i32 = iadd %39, %1
;   %41: i32 = fetch #0.x %40, true
;   %42: f32 = as_float %35
;   %43: f32 = as_float %41
;   %44: f32 = fadd %42, %43
;   %45: i32 = as_int %44
;   %46: i32 = parameter #5
;   %47: i32 = imul %46, %6
;   %48: i32 = iadd %47, %1
;   store #1.x %48, true, %45
; }
