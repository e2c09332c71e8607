; pass: fold-coordinates
; The pixel's centre less one is an integer coordinate.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, -1.0, 0, 0, 0
add r0, v0, l0
sample_resource(0)_sampler(0) r1, r0.xy00
mov o0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: f32 = stof %1
; %3: f32 = fadd %2, 0.5f
; %4: f32 = fadd %3, -1.0f
; %5: i32 = pixel.y
; %6: f32 = stof %5
; %7: f32 = fadd %6, 0.5f
; %8: f32 = fadd %7, 0.0f
; %9: i32 = sample #0.x %4, %8
; store_output #0.x %9
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
; after:
; %1: i32 = pixel.x
; %2: i32 = pixel.y
; %3: i32 = iadd %1, -1
; %4: i32 = read #0.x %3, %2, 0, 0
; store_output #0.x %4
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
