; pass: specialise-interior
; launch: 65 65
; The launch is square, so a transposed read needs no clamps.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
sample_resource(0)_sampler(0) r0, v0.yx00
mov o0.x, r0.x
end

; ---- expected
; before:
; %1: i32 = pixel.y
; %2: i32 = pixel.x
; %3: i32 = parameter #0
; %4: i32 = iadd %3, -1
; %5: i32 = smin %2, %4
; %6: i32 = parameter #1
; %7: i32 = imul %5, %6
; %8: i32 = parameter #2
; %9: i32 = iadd %8, -1
; %10: i32 = smin %1, %9
; %11: i32 = iadd %7, %10
; %12: i32 = fetch #0.x %11, true
; %13: i32 = parameter #3
; %14: i32 = imul %1, %13
; %15: i32 = iadd %2, %14
; store #1.x %15, true, %12
; after:
; %1: i32 = pixel.y
; %2: i32 = pixel.x
; %3: i32 = parameter #0
; %4: i32 = imul %2, %3
; %5: i32 = iadd %1, %4
; %6: i32 = fetch #0.x %5, true
; %7: i32 = parameter #1
; %8: i32 = imul %1, %7
; %9: i32 = iadd %2, %8
; store #1.x %9, true, %6
