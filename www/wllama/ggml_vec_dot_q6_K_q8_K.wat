;; A block has 256 values, in 16 groups. A value is `scale * its group's factor * (its 6 bits - 32)`.
;;   x, 210 bytes: 128 bytes of low 4 bits, 64 of high 2 bits, a signed byte for each factor, then the scale as float16
;;   y, 292 bytes: a float32 scale, 256 signed bytes, then sums that are not used here
(local $products v128) (local $values v128) (local $group ptr) (local $shifts i32) (local $ys ptr)
(loop $block
  (local.set $ys (local.get $y))
  (local.set $products (v128.const i32x4 0 0 0 0))
  (local.set $group (ptr.const 0))
  (loop $each
    ;; A group's number is 4 bits, `hqqc`: a half of the block, a quarter of that half, and 16 of that quarter's 32 values.
    ;; `$shifts` is the same number, as the i32 that a shift takes.
    (local.set $values (i8x16.sub
      (v128.or
        ;; The first two quarters are the low halves of 64 bytes, and the other two their high halves.
        (v128.and (i8x16.splat (i32.const 15)) (i16x8.shr_u
          (v128.load (ptr.add (local.get $x) (ptr.or
            (ptr.shl (ptr.and (local.get $group) (ptr.const 8)) (ptr.const 3))
            (ptr.shl (ptr.and (local.get $group) (ptr.const 3)) (ptr.const 4)))))
          (i32.and (local.get $shifts) (i32.const 4))))
        ;; The four quarters share 32 bytes, 2 bits each.
        (i16x8.shl (v128.and (i8x16.splat (i32.const 3)) (i16x8.shr_u
          (v128.load offset=128 (ptr.add (local.get $x) (ptr.or
            (ptr.shl (ptr.and (local.get $group) (ptr.const 8)) (ptr.const 2))
            (ptr.shl (ptr.and (local.get $group) (ptr.const 1)) (ptr.const 4)))))
          (i32.and (local.get $shifts) (i32.const 6)))) (i32.const 4)))
      (i8x16.splat (i32.const 32))))
    (local.set $products (i32x4.add (local.get $products) (i32x4.mul
      (i32x4.splat (i32.load8_s offset=192 (ptr.add (local.get $x) (local.get $group))))
      (i32x4.add
        (i32x4.dot_i16x8_s (i16x8.extend_low_i8x16_s (local.get $values)) (v128.load8x8_s offset=4 (local.get $ys)))
        (i32x4.dot_i16x8_s (i16x8.extend_high_i8x16_s (local.get $values)) (v128.load8x8_s offset=12 (local.get $ys)))))))
    (advance $ys 16)
    (advance $group 1)
    (br_if $each (local.tee $shifts (i32.and (i32.add (local.get $shifts) (i32.const 1)) (i32.const 15)))))
  (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul
    (f32x4.mul (f16.splat $x 208) (v128.load32_splat (local.get $y)))
    (f32x4.convert_i32x4_s (local.get $products)))))
  (advance $x 210)
  (advance $y 292)
  (br_if $block (local.tee $n (i32.sub (local.get $n) (i32.const 256)))))
