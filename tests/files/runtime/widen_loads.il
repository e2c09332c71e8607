; pass: widen-loads
; Each thread walks along a row of its own.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 3, 0
whileloop
ige r2.x, r0.x, cb0[0].x
break_logicalnz r2.x
itof r2.x, r0.x
mov r2.y, v0.x
sample_resource(0)_sampler(0) r3, r2.xy00
iadd r1.x, r1.x, r3.x
iadd r0.x, r0.x, l0.y
endloop
mov o0.x, r1.x
end

; ---- expected
; before:
; (221 lines)
; after:
; (268 lines)
