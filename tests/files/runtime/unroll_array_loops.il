; pass: unroll-array-loops
; An array of two words is filled in a loop, one of them under a condition that stays.
il_ps_2_0
dcl_output_generic o0
dcl_indexed_temp_array x0[2]
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 2, 0
whileloop
ige r2.x, r0.x, l0.z
break_logicalnz r2.x
ilt r2.x, r0.x, cb0[0].y
if_logicalnz r2.x
iadd x0[r0.x].x, r0.x, cb0[0].x
endif
iadd r0.x, r0.x, l0.y
endloop
imul o0.x, x0[0].x, x0[1].x
end

; ---- expected
