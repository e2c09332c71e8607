; pass: apply-ranges
; A pixel's column is never negative.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_literal l0, 0, 0, 0, 0
ftoi r0.x, v0.x
imax o0.x, r0.x, l0.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = smax %1, 0
; store_output #0.x %2
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
; after:
; %1: i32 = pixel.x
; store_output #0.x %1
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
