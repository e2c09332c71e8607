; pass: lift
; A call is inlined, and each lane becomes a value.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_cb cb0[1]
mov r0, cb0[0]
call 1
mov o0.xy, r0
endmain
func 1
add r0, r0, r0.yxzw_neg(y)
ret
endfunc
end

; ---- expected
; before:
; after:
; %1: i32 = load_constant #0.x 0
; %2: f32 = as_float %1
; %3: i32 = load_constant #0.y 0
; %4: f32 = as_float %3
; %5: f32 = fadd %2, %4
; %6: f32 = fsub %4, %2
; %7: i32 = as_int %5
; %8: i32 = as_int %6
; store_output #0.x %7
; store_output #0.y %8
; store_output #0.z 0
; store_output #0.w 0
