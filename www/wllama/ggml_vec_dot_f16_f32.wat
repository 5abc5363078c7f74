;; x has float16 values, such as those of the attention cache, and y has float32 values. There may be any number of them.
(loop $four
  (if (i32.ge_s (local.get $n) (i32.const 4)) (then
    ;; What `f16.splat` does, to four values.
    (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul
      (f32x4.mul (local.get $bias) (v128.and (local.get $mask) (i32x4.shl (v128.load16x4_s (local.get $x)) (i32.const 13))))
      (v128.load (local.get $y)))))
    (advance $x 8)
    (advance $y 16)
    (local.set $n (i32.sub (local.get $n) (i32.const 4)))
    (br $four))))
(loop $one
  (if (local.get $n) (then
    (local.set $sum (f32x4.add (local.get $sum) (f32x4.mul
      (f16.splat $x 0)
      (v128.load32_zero (local.get $y)))))
    (advance $x 2)
    (advance $y 4)
    (local.set $n (i32.sub (local.get $n) (i32.const 1)))
    (br $one))))
