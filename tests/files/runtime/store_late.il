; pass: store-late
; The second load need not wait for the first store.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_uav_id(0)_type(1d)_fmtx(uint)
ftoi r2, v0
sample_resource(0)_sampler(0) r0, v0.xy00
uav_store_id(0) r2.x, r0
sample_resource(0)_sampler(0) r1, v0.yx00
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
; %7: i32 = parameter #2
; %8: i32 = iadd %7, -1
; %9: i32 = smin %6, %8
; %10: i32 = parameter #3
; %11: i32 = imul %9, %10
; %12: i32 = iadd %3, %11
; %13: i32 = fetch #0.x %12, true
; %14: i32 = parameter #4
; %15: bool = ult %3, %14
; store #1.x %3, %15, %13
; %16: i32 = smin %3, %8
; %17: i32 = imul %10, %16
; %18: i32 = parameter #5
; %19: i32 = iadd %18, -1
; %20: i32 = smin %6, %19
; %21: i32 = iadd %17, %20
; %22: i32 = fetch #0.x %21, true
; %23: i32 = parameter #6
; %24: i32 = imul %6, %23
; %25: i32 = iadd %3, %24
; store #2.x %25, true, %22
; after:
; %1: i32 = pixel.x
; %2: i32 = parameter #0
; %3: i32 = iadd %1, %2
; %4: i32 = pixel.y
; %5: i32 = parameter #1
; %6: i32 = iadd %4, %5
; %7: i32 = parameter #2
; %8: i32 = iadd %7, -1
; %9: i32 = smin %6, %8
; %10: i32 = parameter #3
; %11: i32 = imul %9, %10
; %12: i32 = iadd %3, %11
; %13: i32 = fetch #0.x %12, true
; %14: i32 = parameter #4
; %15: bool = ult %3, %14
; %16: i32 = smin %3, %8
; %17: i32 = imul %10, %16
; %18: i32 = parameter #5
; %19: i32 = iadd %18, -1
; %20: i32 = smin %6, %19
; %21: i32 = iadd %17, %20
; %22: i32 = fetch #0.x %21, true
; %23: i32 = parameter #6
; %24: i32 = imul %6, %23
; %25: i32 = iadd %3, %24
; store #1.x %3, %15, %13
; store #2.x %25, true, %22
