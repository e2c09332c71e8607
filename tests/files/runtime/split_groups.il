; pass: split-groups
; launch: 512 2
; Two groups that loop would keep two compute units busy.
il_cs_2_0
dcl_num_thread_per_group 256
dcl_cb cb0[1]
dcl_literal l0, 1, 0, 0, 0
mov r0.x, vaTid0.x
whileloop
uge r1.x, r0.x, cb0[0].x
break_logicalnz r1.x
umad r0.x, r0.x, r0.x, l0.x
endloop
mov g[vaTid0.x].x, r0.x
end

; ---- expected
; before:
; %1: i32 = thread_in_group
; %2: i32 = group
; %3: i32 = imul %2, 256
; %4: i32 = iadd %1, %3
; set #0 %4
; %5: i32 = parameter #0
; loop {
;   %6: i32 = get #0
;   %7: bool = uge %6, %5
;   if %7 {
;     break
;   }
;   %8: i32 = imul %6, %6
;   %9: i32 = iadd %8, 1
;   set #0 %9
; }
; %10: i32 = get #0
; store #0.x %4, true, %10
; after:
; %1: i32 = group
; %2: i32 = and %1, 3
; %3: i32 = imul %2, 64
; %4: i32 = thread_in_group
; %5: i32 = iadd %3, %4
; %6: i32 = ushr %1, 2
; %7: i32 = imul %6, 256
; %8: i32 = iadd %7, %5
; set #0 %8
; %9: i32 = parameter #0
; loop {
;   %10: i32 = get #0
;   %11: bool = uge %10, %9
;   if %11 {
;     break
;   }
;   %12: i32 = imul %10, %10
;   %13: i32 = iadd %12, 1
;   set #0 %13
; }
; %14: i32 = get #0
; store #0.x %8, true, %14
