;; Keeps freed small blocks for CPython's next requests. Its WASI build has no allocator of its
;; own for them, and libc's takes several times as long. They stay blocks of libc's, so every other
;; function of either takes them as before.
;;
;; `build` copies these hooks into CPython, so their state is in memory, at `$KEPT_BLOCKS`: the address
;; below which blocks are kept, and then for each size the first block of a list, and the list's length.

;; libc rounds a request and its header up to a multiple of 16, and keeps that size in the header.
(global $BLOCK_HEADER_BYTES i32 (i32.const 4))
(global $LARGEST_KEPT_BYTES i32 (i32.const 512))
(global $KEPT_OF_EACH_SIZE i32 (i32.const 64))
;; How far past the snapshot they are kept. One further up could split the room that a large request needs.
(global $KEPT_WITHIN_BYTES i32 (i32.const 0x800000))

(func $py_keep_small_blocks (param i32 i32 i32) (result i32)
  (i32.store (i32.add (global.get $memory_base) (global.get $KEPT_BLOCKS))
    (i32.add (i32.shl (memory.size) (i32.const 16)) (global.get $KEPT_WITHIN_BYTES)))
  (call $none))

(func (export "shortcut:PyObject_Malloc") (export "shortcut:PyMem_Malloc") (param $size i32) (result i32)
  (local $list i32) (local $block i32)
  (if (i32.gt_u (local.get $size) (i32.sub (global.get $LARGEST_KEPT_BYTES) (global.get $BLOCK_HEADER_BYTES)))
    (then (return (i32.const 0))))
  (local.set $size (i32.add (local.get $size) (i32.add (global.get $BLOCK_HEADER_BYTES) (i32.const 15))))
  (local.set $list (i32.add (i32.add (global.get $memory_base) (global.get $KEPT_BLOCKS))
    (i32.shl (i32.shr_u (local.get $size) (i32.const 4)) (i32.const 3))))
  (if (local.tee $block (i32.load (local.get $list)))
    (then
      (i32.store (local.get $list) (i32.load (local.get $block)))
      (i32.store offset=4 (local.get $list) (i32.sub (i32.load offset=4 (local.get $list)) (i32.const 1)))))
  (local.get $block))

(func (export "shortcut:PyObject_Free") (export "shortcut:PyMem_Free") (param $block i32) (result i32)
  (local $header i32) (local $size i32) (local $list i32)
  (local.set $list (i32.add (global.get $memory_base) (global.get $KEPT_BLOCKS)))
  ;; This also turns NULL away, whose header wraps round.
  (local.set $header (i32.sub (local.get $block) (global.get $BLOCK_HEADER_BYTES)))
  (if (i32.ge_u (local.get $header) (i32.load (local.get $list))) (then (return (i32.const 0))))
  (local.set $size (i32.and (i32.load (local.get $header)) (i32.const -16)))
  (if (i32.gt_u (local.get $size) (global.get $LARGEST_KEPT_BYTES)) (then (return (i32.const 0))))
  (local.set $list (i32.add (local.get $list) (i32.shr_u (local.get $size) (i32.const 1))))
  (if (i32.eq (i32.load offset=4 (local.get $list)) (global.get $KEPT_OF_EACH_SIZE)) (then (return (i32.const 0))))
  (i32.store (local.get $block) (i32.load (local.get $list)))
  (i32.store (local.get $list) (local.get $block))
  (i32.store offset=4 (local.get $list) (i32.add (i32.load offset=4 (local.get $list)) (i32.const 1)))
  (i32.const 1))

;; `tracemalloc` must see every request, so from then on nothing is kept.
(func (export "before:PyMem_SetAllocator") (param i32 i32) (result i32)
  (memory.fill (i32.add (global.get $memory_base) (global.get $KEPT_BLOCKS)) (i32.const 0)
    (i32.add (i32.shr_u (global.get $LARGEST_KEPT_BYTES) (i32.const 1)) (i32.const 8)))
  (i32.const 0))
