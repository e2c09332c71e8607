; pass: predicate-barriers
; Only half of the threads exchange values, but all must reach the barrier.
il_cs_2_0
dcl_num_thread_per_group 64
dcl_literal l0, 31, 32, 0, 0
ilt r2.x, vTid0.x, l0.y
if_logicalnz r2.x
ixor r1.x, vaTid0.x, l0.x
mov r0.x, g[r1.x].x
mov g[vaTid0.x].x, r0.x
endif
end

; ---- expected
; before:
; %1: i32 = thread_in_group
; %2: bool = slt %1, 32
; if %2 {
;   %3: i32 = group
;   %4: i32 = imul %3, 64
;   %5: i32 = iadd %1, %4
;   %6: i32 = xor %5, 31
;   %7: i32 = parameter #0
;   %8: bool = ult %6, %7
;   %9: i32 = load #0.x %6, %8
;   %10: bool = ult %5, %7
;   barrier
;   store #0.x %5, %10, %9
; }
; after:
; %1: i32 = thread_in_group
; %2: bool = slt %1, 32
; %3: i32 = group
; %4: i32 = imul %3, 64
; %5: i32 = iadd %1, %4
; %6: i32 = xor %5, 31
; %7: i32 = parameter #0
; %8: bool = ult %6, %7
; %9: bool = and %2, %8
; %10: i32 = load #0.x %6, %9
; %11: bool = ult %5, %7
; barrier
; %12: bool = and %2, %11
; store #0.x %5, %12, %10
