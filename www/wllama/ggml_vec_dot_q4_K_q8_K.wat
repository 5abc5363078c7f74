;; A block has 256 values, in 8 groups. A value is `scale * its group's factor * its 4 bits - offset * its group's minimum`.
;;   x, 144 bytes: scale and offset as float16, 12 bytes of 6-bit factors and minimums, then 32 bytes for each pair of groups
;;   y, 292 bytes: a float32 scale, 256 signed bytes, then the sum of each 16 of them as an int16
(local $products v128) (local $minimums v128) (local $low v128) (local $high v128) (local $bits v128)
(local $first i32) (local $second i32) (local $third i32) (local $factors i64) (local $pairs i32) (local $parts i32)
(local $xs ptr) (local $ys ptr)
(loop $block
  ;; Groups 0 to 3 have the low 6 bits of a byte. Groups 4 to 7 have half a byte of the third word, below those bytes' top 2 bits.
  (local.set $first (i32.load offset=4 (local.get $x)))
  (local.set $second (i32.load offset=8 (local.get $x)))
  (local.set $third (i32.load offset=12 (local.get $x)))
  (local.set $factors (i64.or
    (i64.extend_i32_u (i32.and (local.get $first) (i32.const 0x3f3f3f3f)))
    (i64.shl (i64.extend_i32_u (i32.or
      (i32.and (local.get $third) (i32.const 0x0f0f0f0f))
      (i32.and (i32.shr_u (local.get $first) (i32.const 2)) (i32.const 0x30303030)))) (i64.const 32))))
  (local.set $minimums (i16x8.extend_low_i8x16_u (i32x4.replace_lane 1
    (i32x4.splat (i32.and (local.get $second) (i32.const 0x3f3f3f3f)))
    (i32.or
      (i32.and (i32.shr_u (local.get $third) (i32.const 4)) (i32.const 0x0f0f0f0f))
      (i32.and (i32.shr_u (local.get $second) (i32.const 2)) (i32.const 0x30303030))))))

  (local.set $xs (local.get $x))
  (local.set $ys (local.get $y))
  (local.set $products (v128.const i32x4 0 0 0 0))
  (local.set $pairs (i32.const 4))
  (loop $pair
    (local.set $low (local.tee $high (v128.const i32x4 0 0 0 0)))
    (local.set $parts (i32.const 4))
    ;; The low halves of the bytes are one group, and the high halves the next.
    (loop $part
      (local.set $bits (v128.load8x8_u offset=16 (local.get $xs)))
      (local.set $low (i32x4.add (local.get $low) (i32x4.dot_i16x8_s
        (v128.and (local.get $bits) (i16x8.splat (i32.const 15))) (v128.load8x8_s offset=4 (local.get $ys)))))
      (local.set $high (i32x4.add (local.get $high) (i32x4.dot_i16x8_s
        (i16x8.shr_u (local.get $bits) (i32.const 4)) (v128.load8x8_s offset=36 (local.get $ys)))))
      (advance $xs 8)
      (advance $ys 8)
      (br_if $part (local.tee $parts (i32.sub (local.get $parts) (i32.const 1)))))
    (local.set $products (i32x4.add (local.get $products) (i32x4.add
      (i32x4.mul (local.get $low) (i32x4.splat (i32.and (i32.wrap_i64 (local.get $factors)) (i32.const 255))))
      (i32x4.mul (local.get $high) (i32x4.splat (i32.and (i32.shr_u (i32.wrap_i64 (local.get $factors)) (i32.const 8)) (i32.const 255)))))))
    (local.set $factors (i64.shr_u (local.get $factors) (i64.const 16)))
    (advance $ys 32)
    (br_if $pair (local.tee $pairs (i32.sub (local.get $pairs) (i32.const 1)))))

  (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul (v128.load32_splat (local.get $y)) (f32x4.sub
    (f32x4.mul (f16.splat $x 0) (f32x4.convert_i32x4_s (local.get $products)))
    (f32x4.mul (f16.splat $x 2) (f32x4.convert_i32x4_s (i32x4.dot_i16x8_s (local.get $minimums) (i16x8.narrow_i32x4_s
      (i32x4.extadd_pairwise_i16x8_s (v128.load offset=260 (local.get $y)))
      (i32x4.extadd_pairwise_i16x8_s (v128.load offset=276 (local.get $y)))))))))))
  (advance $x 144)
  (advance $y 292)
  (br_if $block (local.tee $n (i32.sub (local.get $n) (i32.const 256)))))
