; pass: insert-barriers
; All threads load before any of them stores.
il_cs_2_0
dcl_num_thread_per_group 64
dcl_literal l0, 63, 0, 0, 0
ixor r1.x, vaTid0.x, l0.x
mov r0.x, g[r1.x].x
mov g[vaTid0.x].x, r0.x
end

; ---- expected
; before:
; %1: i32 = thread_in_group
; %2: i32 = group
; %3: i32 = imul %2, 64
; %4: i32 = iadd %1, %3
; %5: i32 = xor %4, 63
; %6: i32 = parameter #0
; %7: bool = ult %5, %6
; %8: i32 = load #0.x %5, %7
; %9: bool = ult %4, %6
; store #0.x %4, %9, %8
; after:
; %1: i32 = thread_in_group
; %2: i32 = group
; %3: i32 = imul %2, 64
; %4: i32 = iadd %1, %3
; %5: i32 = xor %4, 63
; %6: i32 = parameter #0
; %7: bool = ult %5, %6
; %8: i32 = load #0.x %5, %7
; %9: bool = ult %4, %6
; barrier
; store #0.x %4, %9, %8
