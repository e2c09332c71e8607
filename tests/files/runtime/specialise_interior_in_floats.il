; pass: specialise-interior
; launch: 65 65
; The float that is added to the column is a whole number in this launch, so the index is computed on integers.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_cb cb0[1]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
flr r0, v0.xy00
add r0.x, r0.x, cb0[0].x
sample_resource(0)_sampler(0) r0, r0
mov o0.x, r0.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: f32 = stof %1
; %3: i32 = pixel.y
; %4: i32 = parameter #0
; %5: f32 = as_float %4
; %6: f32 = fadd %2, %5
; %7: i32 = parameter #1
; %8: i32 = imul %3, %7
; %9: i32 = parameter #2
; %10: i32 = iadd %9, -1
; %11: i32 = to_index %6, %10
; %12: i32 = iadd %8, %11
; %13: i32 = fetch #0.x %12, true
; %14: i32 = parameter #3
; %15: i32 = imul %3, %14
; %16: i32 = iadd %1, %15
; store #1.x %16, true, %13
; after:
; %1: i32 = pixel.x
; %2: i32 = pixel.y
; %3: i32 = parameter #0
; %4: f32 = as_float %3
; %5: i32 = parameter #1
; %6: i32 = imul %2, %5
; %7: i32 = ftos %4
; %8: i32 = iadd %1, %7
; %9: i32 = iadd %6, %8
; %10: i32 = fetch #0.x %9, true
; %11: i32 = parameter #2
; %12: i32 = imul %2, %11
; %13: i32 = iadd %1, %12
; store #1.x %13, true, %10
