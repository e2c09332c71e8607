; kernel saxpy: pixel shader, without address translation
;   cb0[0]   float a
;   i0       float x<>, resource 0
;   i1       float y<>, resource 1
;   o0       out float result<>
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_usage(generic) o0.xyzw
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
; line 3 of "kernels.br"
sample_resource(0)_sampler(0) r0.x___, v0.xy00
sample_resource(1)_sampler(0) r1.x___, v0.xy00
mul_ieee r1._y__, cb0[0].xxxx, r0.xxxx
add o0.x___, r1.xxxx, r1.yyyy
end
