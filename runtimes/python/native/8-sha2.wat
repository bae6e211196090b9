;; SHA-2's block functions (FIPS 180-4), which CPython has but does not export, and PBKDF2's loop over them.
;; `_executa/stdlib/digests/sha2.py` lays out their work area, in words of this machine's byte order:
;; the state at 0, HMAC's inner and outer states at 64 and 128, PBKDF2's sum at 192, the message at 256,
;; and the round constants at 896.

(func $py_sha2_block (param i32) (param $arguments i32) (param i32) (result i32)
  (call $sha2_block (call $int_argument (local.get $arguments)) (call $int_argument (i32.add (local.get $arguments) (i32.const 4))))
  (call $none))

(func $sha2_block (param $work i32) (param $state_bytes i32)
  (if (i32.eq (local.get $state_bytes) (i32.const 32))
    (then (call $sha256_block (local.get $work)))
    (else (call $sha512_block (local.get $work)))))

;; The message is a digest and its padding, for the inner hash as for the outer.
(func $py_pbkdf2_rounds (param i32) (param $arguments i32) (param i32) (result i32)
  (local $work i32) (local $size i32) (local $left i32)
  (local.set $work (call $int_argument (local.get $arguments)))
  (local.set $size (call $int_argument (i32.add (local.get $arguments) (i32.const 4))))
  (local.set $left (call $int_argument (i32.add (local.get $arguments) (i32.const 8))))
  (loop $each
    (if (local.get $left)
      (then
        (call $hash_digest (local.get $work) (local.get $size) (i32.const 64))
        (call $hash_digest (local.get $work) (local.get $size) (i32.const 128))
        (call $xor_into (i32.add (local.get $work) (i32.const 192)) (local.get $work) (local.get $size))
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (br $each))))
  (call $none))

(func $hash_digest (param $work i32) (param $size i32) (param $start i32)
  (memory.copy (local.get $work) (i32.add (local.get $work) (local.get $start)) (local.get $size))
  (call $sha2_block (local.get $work) (local.get $size))
  (memory.copy (i32.add (local.get $work) (i32.const 256)) (local.get $work) (local.get $size)))

(func $xor_into (param $target i32) (param $source i32) (param $size i32)
  (loop $each
    (i64.store (local.get $target) (i64.xor (i64.load (local.get $target)) (i64.load (local.get $source))))
    (local.set $target (i32.add (local.get $target) (i32.const 8)))
    (local.set $source (i32.add (local.get $source) (i32.const 8)))
    (br_if $each (local.tee $size (i32.sub (local.get $size) (i32.const 8))))))

(func $sha256_block (param $work i32)
  (local $at i32) (local $x i32) (local $y i32)
  (local $a i32) (local $b i32) (local $c i32) (local $d i32) (local $e i32) (local $f i32) (local $g i32) (local $h i32)
  (local.set $at (local.get $work))
  (loop $schedule
    (local.set $x (i32.load offset=260 (local.get $at)))
    (local.set $y (i32.load offset=312 (local.get $at)))
    (i32.store offset=320 (local.get $at)
      (i32.add (i32.add (i32.load offset=256 (local.get $at)) (i32.load offset=292 (local.get $at))) (i32.add
        (i32.xor (i32.xor (i32.rotr (local.get $x) (i32.const 7)) (i32.rotr (local.get $x) (i32.const 18)))
          (i32.shr_u (local.get $x) (i32.const 3)))
        (i32.xor (i32.xor (i32.rotr (local.get $y) (i32.const 17)) (i32.rotr (local.get $y) (i32.const 19)))
          (i32.shr_u (local.get $y) (i32.const 10))))))
    (br_if $schedule (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.add (local.get $work) (i32.const 192)))))

  (local.set $a (i32.load (local.get $work))) (local.set $b (i32.load offset=4 (local.get $work)))
  (local.set $c (i32.load offset=8 (local.get $work))) (local.set $d (i32.load offset=12 (local.get $work)))
  (local.set $e (i32.load offset=16 (local.get $work))) (local.set $f (i32.load offset=20 (local.get $work)))
  (local.set $g (i32.load offset=24 (local.get $work))) (local.set $h (i32.load offset=28 (local.get $work)))
  (local.set $at (local.get $work))
  (loop $round
    (local.set $x
      (i32.add (i32.add (local.get $h) (i32.add (i32.load offset=256 (local.get $at)) (i32.load offset=896 (local.get $at)))) (i32.add
        (i32.xor (local.get $g) (i32.and (local.get $e) (i32.xor (local.get $f) (local.get $g))))
        (i32.xor (i32.xor (i32.rotr (local.get $e) (i32.const 6)) (i32.rotr (local.get $e) (i32.const 11)))
          (i32.rotr (local.get $e) (i32.const 25))))))
    (local.set $y
      (i32.add
        (i32.or (i32.and (local.get $a) (local.get $b)) (i32.and (local.get $c) (i32.or (local.get $a) (local.get $b))))
        (i32.xor (i32.xor (i32.rotr (local.get $a) (i32.const 2)) (i32.rotr (local.get $a) (i32.const 13)))
          (i32.rotr (local.get $a) (i32.const 22)))))
    (local.set $h (local.get $g)) (local.set $g (local.get $f)) (local.set $f (local.get $e))
    (local.set $e (i32.add (local.get $d) (local.get $x)))
    (local.set $d (local.get $c)) (local.set $c (local.get $b)) (local.set $b (local.get $a))
    (local.set $a (i32.add (local.get $x) (local.get $y)))
    (br_if $round (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.add (local.get $work) (i32.const 256)))))

  (i32.store (local.get $work) (i32.add (i32.load (local.get $work)) (local.get $a)))
  (i32.store offset=4 (local.get $work) (i32.add (i32.load offset=4 (local.get $work)) (local.get $b)))
  (i32.store offset=8 (local.get $work) (i32.add (i32.load offset=8 (local.get $work)) (local.get $c)))
  (i32.store offset=12 (local.get $work) (i32.add (i32.load offset=12 (local.get $work)) (local.get $d)))
  (i32.store offset=16 (local.get $work) (i32.add (i32.load offset=16 (local.get $work)) (local.get $e)))
  (i32.store offset=20 (local.get $work) (i32.add (i32.load offset=20 (local.get $work)) (local.get $f)))
  (i32.store offset=24 (local.get $work) (i32.add (i32.load offset=24 (local.get $work)) (local.get $g)))
  (i32.store offset=28 (local.get $work) (i32.add (i32.load offset=28 (local.get $work)) (local.get $h))))

(func $sha512_block (param $work i32)
  (local $at i32) (local $x i64) (local $y i64)
  (local $a i64) (local $b i64) (local $c i64) (local $d i64) (local $e i64) (local $f i64) (local $g i64) (local $h i64)
  (local.set $at (local.get $work))
  (loop $schedule
    (local.set $x (i64.load offset=264 (local.get $at)))
    (local.set $y (i64.load offset=368 (local.get $at)))
    (i64.store offset=384 (local.get $at)
      (i64.add (i64.add (i64.load offset=256 (local.get $at)) (i64.load offset=328 (local.get $at))) (i64.add
        (i64.xor (i64.xor (i64.rotr (local.get $x) (i64.const 1)) (i64.rotr (local.get $x) (i64.const 8)))
          (i64.shr_u (local.get $x) (i64.const 7)))
        (i64.xor (i64.xor (i64.rotr (local.get $y) (i64.const 19)) (i64.rotr (local.get $y) (i64.const 61)))
          (i64.shr_u (local.get $y) (i64.const 6))))))
    (br_if $schedule (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.add (local.get $work) (i32.const 512)))))

  (local.set $a (i64.load (local.get $work))) (local.set $b (i64.load offset=8 (local.get $work)))
  (local.set $c (i64.load offset=16 (local.get $work))) (local.set $d (i64.load offset=24 (local.get $work)))
  (local.set $e (i64.load offset=32 (local.get $work))) (local.set $f (i64.load offset=40 (local.get $work)))
  (local.set $g (i64.load offset=48 (local.get $work))) (local.set $h (i64.load offset=56 (local.get $work)))
  (local.set $at (local.get $work))
  (loop $round
    (local.set $x
      (i64.add (i64.add (local.get $h) (i64.add (i64.load offset=256 (local.get $at)) (i64.load offset=896 (local.get $at)))) (i64.add
        (i64.xor (local.get $g) (i64.and (local.get $e) (i64.xor (local.get $f) (local.get $g))))
        (i64.xor (i64.xor (i64.rotr (local.get $e) (i64.const 14)) (i64.rotr (local.get $e) (i64.const 18)))
          (i64.rotr (local.get $e) (i64.const 41))))))
    (local.set $y
      (i64.add
        (i64.or (i64.and (local.get $a) (local.get $b)) (i64.and (local.get $c) (i64.or (local.get $a) (local.get $b))))
        (i64.xor (i64.xor (i64.rotr (local.get $a) (i64.const 28)) (i64.rotr (local.get $a) (i64.const 34)))
          (i64.rotr (local.get $a) (i64.const 39)))))
    (local.set $h (local.get $g)) (local.set $g (local.get $f)) (local.set $f (local.get $e))
    (local.set $e (i64.add (local.get $d) (local.get $x)))
    (local.set $d (local.get $c)) (local.set $c (local.get $b)) (local.set $b (local.get $a))
    (local.set $a (i64.add (local.get $x) (local.get $y)))
    (br_if $round (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.add (local.get $work) (i32.const 640)))))

  (i64.store (local.get $work) (i64.add (i64.load (local.get $work)) (local.get $a)))
  (i64.store offset=8 (local.get $work) (i64.add (i64.load offset=8 (local.get $work)) (local.get $b)))
  (i64.store offset=16 (local.get $work) (i64.add (i64.load offset=16 (local.get $work)) (local.get $c)))
  (i64.store offset=24 (local.get $work) (i64.add (i64.load offset=24 (local.get $work)) (local.get $d)))
  (i64.store offset=32 (local.get $work) (i64.add (i64.load offset=32 (local.get $work)) (local.get $e)))
  (i64.store offset=40 (local.get $work) (i64.add (i64.load offset=40 (local.get $work)) (local.get $f)))
  (i64.store offset=48 (local.get $work) (i64.add (i64.load offset=48 (local.get $work)) (local.get $g)))
  (i64.store offset=56 (local.get $work) (i64.add (i64.load offset=56 (local.get $work)) (local.get $h))))
