; pass: roll-up-fills
; An array that starts as 32 ones.
il_ps_2_0
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_generic o0
dcl_indexed_temp_array x0[32]
dcl_literal l0, 1, 0, 0, 0
mov x0[0].x, l0.x
mov x0[1].x, l0.x
mov x0[2].x, l0.x
mov x0[3].x, l0.x
mov x0[4].x, l0.x
mov x0[5].x, l0.x
mov x0[6].x, l0.x
mov x0[7].x, l0.x
mov x0[8].x, l0.x
mov x0[9].x, l0.x
mov x0[10].x, l0.x
mov x0[11].x, l0.x
mov x0[12].x, l0.x
mov x0[13].x, l0.x
mov x0[14].x, l0.x
mov x0[15].x, l0.x
mov x0[16].x, l0.x
mov x0[17].x, l0.x
mov x0[18].x, l0.x
mov x0[19].x, l0.x
mov x0[20].x, l0.x
mov x0[21].x, l0.x
mov x0[22].x, l0.x
mov x0[23].x, l0.x
mov x0[24].x, l0.x
mov x0[25].x, l0.x
mov x0[26].x, l0.x
mov x0[27].x, l0.x
mov x0[28].x, l0.x
mov x0[29].x, l0.x
mov x0[30].x, l0.x
mov x0[31].x, l0.x
ftoi r0, v0
mov x0[r0.x].x, l0.y
mov o0.x, x0[r0.y].x
end

; ---- expected
; before:
; array #0[32]
; store #0.x 0, true, 1
; store #0.x 1, true, 1
; store #0.x 2, true, 1
; store #0.x 3, true, 1
; store #0.x 4, true, 1
; store #0.x 5, true, 1
; store #0.x 6, true, 1
; store #0.x 7, true, 1
; store #0.x 8, true, 1
; store #0.x 9, true, 1
; store #0.x 10, true, 1
; store #0.x 11, true, 1
; store #0.x 12, true, 1
; store #0.x 13, true, 1
; store #0.x 14, true, 1
; store #0.x 15, true, 1
; store #0.x 16, true, 1
; store #0.x 17, true, 1
; store #0.x 18, true, 1
; store #0.x 19, true, 1
; store #0.x 20, true, 1
; store #0.x 21, true, 1
; store #0.x 22, true, 1
; store #0.x 23, true, 1
; store #0.x 24, true, 1
; store #0.x 25, true, 1
; store #0.x 26, true, 1
; store #0.x 27, true, 1
; store #0.x 28, true, 1
; store #0.x 29, true, 1
; store #0.x 30, true, 1
; store #0.x 31, true, 1
; %1: i32 = pixel.x
; %2: i32 = pixel.y
; %3: bool = ult %1, 32
; store #0.x %1, %3, 0
; %4: bool = ult %2, 32
; %5: i32 = load #0.x %2, %4
; %6: i32 = parameter #0
; %7: i32 = imul %2, %6
; %8: i32 = iadd %1, %7
; store #1.x %8, true, %5
; after:
; array #0[32]
; set #0 0
; loop {
;   %1: i32 = get #0
;   %2: bool = sge %1, 32
;   if %2 {
;     break
;   }
;   %3: i32 = and %1, 1073741823
;   store #0.x %3, true, 1
;   %4: i32 = iadd %3, 1
;   store #0.x %4, true, 1
;   %5: i32 = iadd %3, 2
;   store #0.x %5, true, 1
;   %6: i32 = iadd %3, 3
;   store #0.x %6, true, 1
;   %7: i32 = iadd %3, 4
;   store #0.x %7, true, 1
;   %8: i32 = iadd %3, 5
;   store #0.x %8, true, 1
;   %9: i32 = iadd %3, 6
;   store #0.x %9, true, 1
;   %10: i32 = iadd %3, 7
;   store #0.x %10, true, 1
;   %11: i32 = iadd %1, 8
;   set #0 %11
; }
; %12: i32 = pixel.x
; %13: i32 = pixel.y
; %14: bool = ult %12, 32
; store #0.x %12, %14, 0
; %15: bool = ult %13, 32
; %16: i32 = load #0.x %13, %15
; %17: i32 = parameter #0
; %18: i32 = imul %13, %17
; %19: i32 = iadd %12, %18
; store #1.x %19, true, %16
