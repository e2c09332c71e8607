; pass: specialise-interior
; launch: 65 65
; Every column in the table lies inside the stream, so none is clamped.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_indexed_temp_array x0[2]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 7, 30, 0, 0
mov x0[0].x, l0.x
mov x0[1].x, l0.y
ftoi r0.x, v0.x
mov r1.x, x0[r0.x].x
itof r1.x, r1.x
sample_resource(0)_sampler(0) r0, r1.x000
mov o0.x, r0.x
end

; ---- expected
; before:
; array #0[2]
; %1: i32 = pixel.x
; %2: bool = ult %1, 2
; %3: i32 = fetch #0.x %1, %2
; %4: i32 = parameter #0
; %5: i32 = iadd %4, -1
; %6: i32 = smax %3, 0
; %7: i32 = smin %6, %5
; %8: i32 = fetch #1.x %7, true
; %9: i32 = pixel.y
; %10: i32 = parameter #1
; %11: i32 = imul %9, %10
; %12: i32 = iadd %1, %11
; store #2.x %12, true, %8
; after:
; array #0[2]
; %1: i32 = pixel.x
; %2: bool = ult %1, 2
; %3: i32 = fetch #0.x %1, %2
; %4: i32 = fetch #1.x %3, true
; %5: i32 = pixel.y
; %6: i32 = parameter #0
; %7: i32 = imul %5, %6
; %8: i32 = iadd %1, %7
; store #2.x %8, true, %4
