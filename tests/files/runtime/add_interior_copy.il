; pass: add-interior-copy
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
; %1: i32 = pixel.y
; %2: i32 = parameter #0
; %3: i32 = iadd %2, -1
; %4: i32 = iadd %1, 1
; %5: bool = sge %3, %4
; %6: i32 = iadd %1, -1
; %7: bool = sge %6, 0
; %8: bool = and %5, %7
; if %8 {
;   %9: i32 = pixel.x
;   %10: i32 = parameter #1
;   %11: i32 = imul %10, %4
;   %12: i32 = iadd %9, %11
;   %13: i32 = fetch #0.x %12, true
;   %14: i32 = imul %10, %6
;   %15: i32 = iadd %9, %14
;   %16: i32 = fetch #0.x %15, true
;   %17: f32 = as_float %13
;   %18: f32 = as_float %16
;   %19: f32 = fadd %17, %18
;   %20: i32 = as_int %19
;   %21: i32 = parameter #2
;   %22: i32 = imul %21, %1
;   %23: i32 = iadd %9, %22
;   store #1.x %23, true, %20
; } else {
;   %24: i32 = pixel.x
;   %25: i32 = smin %3, %4
;   %26: i32 = parameter #1
;   %27: i32 = imul %25, %26
;   %28: i32 = iadd %24, %27
;   %29: i32 = fetch #0.x %28, true
;   %30: i32 = smax %6, 0
;   %31: i32 = smin %30, %3
;   %32: i32 = imul %26, %31
;   %33: i32 = iadd %24, %32
;   %34: i32 = fetch #0.x %33, true
;   %35: f32 = as_float %29
;   %36: f32 = as_float %34
;   %37: f32 = fadd %35, %36
;   %38: i32 = as_int %37
;   %39: i32 = parameter #2
;   %40: i32 = imul %39, %1
;   %41: i32 = iadd %24, %40
;   store #1.x %41, true, %38
; }
