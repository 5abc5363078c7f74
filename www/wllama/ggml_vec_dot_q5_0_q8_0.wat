;; A block has 32 values. A value is `scale * (its 5 bits - 16)`.
;;   x, 22 bytes: a float16 scale, the top bit of each value, then 16 bytes whose low halves come first
;;   y, 34 bytes: a float16 scale, and a signed byte for each value
(local $tops v128) (local $bits v128) (local $low v128) (local $high v128)
(local $lane_bit v128) (local $half v128)
(local.set $lane_bit (v128.const i8x16 1 2 4 8 16 32 64 128 1 2 4 8 16 32 64 128))
(local.set $half (i8x16.splat (i32.const 15)))
(loop $block
  (local.set $tops (v128.load32_zero offset=2 (local.get $x)))
  (local.set $bits (v128.load offset=6 (local.get $x)))
  ;; Without its top bit a value is negative, and so the upper half of its byte is all ones.
  (local.set $low (v128.bitselect (local.get $bits)
    (i8x16.ne (local.get $lane_bit) (v128.and (local.get $lane_bit)
      (i8x16.shuffle 0 0 0 0 0 0 0 0 1 1 1 1 1 1 1 1 (local.get $tops) (local.get $tops))))
    (local.get $half)))
  (local.set $high (v128.bitselect (i16x8.shr_u (local.get $bits) (i32.const 4))
    (i8x16.ne (local.get $lane_bit) (v128.and (local.get $lane_bit)
      (i8x16.shuffle 2 2 2 2 2 2 2 2 3 3 3 3 3 3 3 3 (local.get $tops) (local.get $tops))))
    (local.get $half)))
  (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul
    (f32x4.mul (f16.splat $x 0) (f16.splat $y 0))
    (f32x4.convert_i32x4_s (i32x4.add
      (i32x4.add
        (i32x4.dot_i16x8_s (i16x8.extend_low_i8x16_s (local.get $low)) (v128.load8x8_s offset=2 (local.get $y)))
        (i32x4.dot_i16x8_s (i16x8.extend_high_i8x16_s (local.get $low)) (v128.load8x8_s offset=10 (local.get $y))))
      (i32x4.add
        (i32x4.dot_i16x8_s (i16x8.extend_low_i8x16_s (local.get $high)) (v128.load8x8_s offset=18 (local.get $y)))
        (i32x4.dot_i16x8_s (i16x8.extend_high_i8x16_s (local.get $high)) (v128.load8x8_s offset=26 (local.get $y)))))))))
  (advance $x 22)
  (advance $y 34)
  (br_if $block (local.tee $n (i32.sub (local.get $n) (i32.const 32)))))
