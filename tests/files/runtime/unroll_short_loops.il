; pass: unroll-short-loops
; Three elements from the thread's own.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 3, 0
ftoi r0.x, v0.x
iadd r0.y, r0.x, l0.z
whileloop
ige r2.x, r0.x, r0.y
break_logicalnz r2.x
itof r2.x, r0.x
sample_resource(0)_sampler(0) r3, r2.x000
iadd r1.x, r1.x, r3.x
iadd r0.x, r0.x, l0.y
endloop
mov o0.x, r1.x
end

; ---- expected
; before:
; set #0 0
; %1: i32 = pixel.x
; set #1 %1
; %2: i32 = iadd %1, 3
; %3: i32 = parameter #0
; %4: i32 = iadd %3, -1
; loop {
;   %5: i32 = get #1
;   %6: bool = sge %5, %2
;   if %6 {
;     break
;   }
;   %7: i32 = smax %5, 0
;   %8: i32 = smin %7, %4
;   %9: i32 = fetch #0.x %8, true
;   %10: i32 = get #0
;   %11: i32 = iadd %10, %9
;   set #0 %11
;   %12: i32 = iadd %5, 1
;   set #1 %12
; }
; %13: i32 = get #0
; %14: i32 = pixel.y
; %15: i32 = parameter #1
; %16: i32 = imul %14, %15
; %17: i32 = iadd %1, %16
; store #1.x %17, true, %13
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %2, -1
; %4: i32 = smin %1, %3
; %5: i32 = fetch #0.x %4, true
; %6: i32 = iadd %1, 1
; %7: i32 = smin %3, %6
; %8: i32 = fetch #0.x %7, true
; %9: i32 = iadd %5, %8
; %10: i32 = iadd %1, 2
; %11: i32 = smin %3, %10
; %12: i32 = fetch #0.x %11, true
; %13: i32 = iadd %9, %12
; %14: i32 = pixel.y
; %15: i32 = parameter #1
; %16: i32 = imul %14, %15
; %17: i32 = iadd %1, %16
; store #1.x %17, true, %13
