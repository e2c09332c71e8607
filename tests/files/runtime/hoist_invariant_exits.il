; pass: hoist-invariant-exits
; One exit depends only on a constant.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 3, 0
whileloop
ige r2.x, r0.x, cb0[0].x
break_logicalnz r2.x
break_logicalnz cb0[0].y
itof r2.x, r0.x
sample_resource(0)_sampler(0) r3, r2.x000
iadd r1.x, r1.x, r3.x
iadd r0.x, r0.x, l0.y
endloop
mov o0.x, r1.x
end

; ---- expected
; before:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; set #0 0
; set #1 0
; %7: i32 = parameter #2
; %8: i32 = parameter #3
; %9: bool = ine %8, 0
; %10: i32 = parameter #4
; %11: i32 = iadd %10, -1
; loop {
;   %12: i32 = get #0
;   %13: bool = sge %12, %7
;   if %13 {
;     break
;   }
;   if %9 {
;     break
;   }
;   %14: i32 = smax %12, 0
;   %15: i32 = smin %11, %14
;   %16: i32 = fetch #0.x %15, true
;   %17: i32 = get #1
;   %18: i32 = iadd %16, %17
;   set #1 %18
;   %19: i32 = iadd %12, 1
;   set #0 %19
; }
; %20: i32 = get #1
; %21: i32 = parameter #5
; %22: i32 = imul %6, %21
; %23: i32 = iadd %3, %22
; store #1.x %23, true, %20
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; set #0 0
; set #1 0
; %7: i32 = parameter #2
; %8: i32 = parameter #3
; %9: bool = ine %8, 0
; %10: i32 = parameter #4
; %11: i32 = iadd %10, -1
; if %9 {
;   loop {
;     %12: i32 = get #0
;     %13: bool = sge %12, %7
;     if %13 {
;       break
;     }
;     if %9 {
;       break
;     }
;     %14: i32 = smax %12, 0
;     %15: i32 = smin %11, %14
;     %16: i32 = fetch #0.x %15, true
;     %17: i32 = get #1
;     %18: i32 = iadd %16, %17
;     set #1 %18
;     %19: i32 = iadd %12, 1
;     set #0 %19
;   }
; } else {
;   loop {
;     %20: i32 = get #0
;     %21: bool = sge %20, %7
;     if %21 {
;       break
;     }
;     %22: i32 = smax %20, 0
;     %23: i32 = smin %11, %22
;     %24: i32 = fetch #0.x %23, true
;     %25: i32 = get #1
;     %26: i32 = iadd %24, %25
;     set #1 %26
;     %27: i32 = iadd %20, 1
;     set #0 %27
;   }
; }
; %28: i32 = get #1
; %29: i32 = parameter #5
; %30: i32 = imul %6, %29
; %31: i32 = iadd %3, %30
; store #1.x %31, true, %28
