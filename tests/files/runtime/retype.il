; pass: retype
; A register that holds a float through a loop becomes a float variable.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_literal l0, 1.5, 100.0, 0, 0
mov r0.x, v0.x
whileloop
breakc_relop(ge) r0.x, l0.y
mul_ieee r0.x, r0.x, l0.x
endloop
mov o0.x, r0.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: f32 = stof %1
; %3: f32 = fadd %2, 0.5f
; %4: i32 = as_int %3
; set #0 %4
; loop {
;   %5: i32 = get #0
;   %6: f32 = as_float %5
;   %7: bool = fge %6, 100.0f
;   if %7 {
;     break
;   }
;   %8: f32 = fmul %6, 1.5f
;   %9: i32 = as_int %8
;   set #0 %9
; }
; %10: i32 = get #0
; store_output #0.x %10
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
; after:
; %1: i32 = pixel.x
; %2: f32 = stof %1
; %3: f32 = fadd %2, 0.5f
; set #0 %3
; loop {
;   %4: f32 = get #0
;   %5: bool = fge %4, 100.0f
;   if %5 {
;     break
;   }
;   %6: f32 = fmul %4, 1.5f
;   set #0 %6
; }
; %7: f32 = get #0
; %8: i32 = as_int %7
; store_output #0.x %8
; store_output #0.y 0
; store_output #0.z 0
; store_output #0.w 0
