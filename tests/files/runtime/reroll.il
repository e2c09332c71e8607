; pass: reroll
; 216 copies of 12 instructions in a loop.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_cb cb0[1]
mdef(1)_out(1)_in(1)
dcl_literal l0, 7, 0, 0, 0
mov r0, in0
iadd r1, r0, r0.yzwx
ushr r2, r1, l0.x
ixor r0, r1, r2
mov out0, r0
mend
mdef(2)_out(1)_in(1)
mov r0, in0
mcall(1) (r0), (r0)
mcall(1) (r0), (r0)
mcall(1) (r0), (r0)
mcall(1) (r0), (r0)
mcall(1) (r0), (r0)
mcall(1) (r0), (r0)
mov out0, r0
mend
mdef(3)_out(1)_in(1)
mov r0, in0
mcall(2) (r0), (r0)
mcall(2) (r0), (r0)
mcall(2) (r0), (r0)
mcall(2) (r0), (r0)
mcall(2) (r0), (r0)
mcall(2) (r0), (r0)
mov out0, r0
mend
ftoi r0, v0.xyxx
iadd r0, r0, cb0[0]
whileloop
break_logicalz r0.x
mcall(3) (r0), (r0)
mcall(3) (r0), (r0)
mcall(3) (r0), (r0)
mcall(3) (r0), (r0)
mcall(3) (r0), (r0)
mcall(3) (r0), (r0)
endloop
mov o0.x, r0.y
end

; ---- expected
; before:
; (2629 lines)
; after:
; (279 lines)
