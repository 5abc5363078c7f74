;; A block has 32 values in 34 bytes: a float16 scale, and a signed byte for each.
(loop $block
  (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul
    (f32x4.mul (f16.splat $x 0) (f16.splat $y 0))
    (f32x4.convert_i32x4_s (i32x4.add
      (i32x4.add
        (i32x4.dot_i16x8_s (v128.load8x8_s offset=2 (local.get $x)) (v128.load8x8_s offset=2 (local.get $y)))
        (i32x4.dot_i16x8_s (v128.load8x8_s offset=10 (local.get $x)) (v128.load8x8_s offset=10 (local.get $y))))
      (i32x4.add
        (i32x4.dot_i16x8_s (v128.load8x8_s offset=18 (local.get $x)) (v128.load8x8_s offset=18 (local.get $y)))
        (i32x4.dot_i16x8_s (v128.load8x8_s offset=26 (local.get $x)) (v128.load8x8_s offset=26 (local.get $y)))))))))
  (advance $x 34)
  (advance $y 34)
  (br_if $block (local.tee $n (i32.sub (local.get $n) (i32.const 32)))))
