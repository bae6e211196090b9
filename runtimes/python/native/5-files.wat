;; Repairs to wasi-libc's files. A descriptor there is a pointer to data and a table of functions.

;; Puts a callback, by its index in `0-library.wat`, into a table of C's, and gives the function that was there.
(func $intercept (param $table i32) (param $offset i32) (param $callback i32) (result i32)
  (i32.load (local.tee $table (i32.add (local.get $table) (local.get $offset))))
  (i32.store (local.get $table) (i32.add (global.get $table_base) (local.get $callback))))

(global $O_APPEND i32 (i32.const 1))
(global $SEEK_CUR i32 (i32.const 1))
(global $SEEK_END i32 (i32.const 2))
(global $FUNCTION_TABLE_BYTES i32 (i32.const 128))

(global $libc_reader (mut i32) (i32.const 0))
(global $libc_writer (mut i32) (i32.const 0))
(global $libc_seek (mut i32) (i32.const 0))
(global $libc_stat (mut i32) (i32.const 0))
(global $libc_close_streams (mut i32) (i32.const 0))
;; The tables of `/dev/null`, and of a descriptor whose data another one still uses.
(global $null_functions (mut i32) (i32.const 0))
(global $shared_functions (mut i32) (i32.const 0))
;; No descriptor from this one on has a duplicate.
(global $duplicates_end (mut i32) (i32.const 0))

(func $py_repair_files (param i32) (param $arguments i32) (param i32) (result i32)
  (local $table i32)
  (local.set $table (i32.load offset=4 (call $descriptor (call $int_argument (local.get $arguments)))))
  (global.set $libc_reader (call $intercept (local.get $table) (i32.const 4) (i32.const 0)))
  (global.set $libc_writer (call $intercept (local.get $table) (i32.const 8) (i32.const 13)))
  (global.set $libc_seek (call $intercept (local.get $table) (i32.const 24) (i32.const 1)))
  (global.set $libc_stat (call $intercept (local.get $table) (i32.const 16) (i32.const 2)))
  (global.set $libc_close_streams (i32.load offset=28 (local.get $table)))

  (global.set $shared_functions (call $calloc (i32.const 1) (global.get $FUNCTION_TABLE_BYTES)))
  (drop (call $intercept (global.get $shared_functions) (i32.const 0) (i32.const 3)))
  (global.set $null_functions (call $calloc (i32.const 1) (global.get $FUNCTION_TABLE_BYTES)))
  (drop (call $intercept (global.get $null_functions) (i32.const 0) (i32.const 3)))
  (drop (call $intercept (global.get $null_functions) (i32.const 16) (i32.const 4)))
  (drop (call $intercept (global.get $null_functions) (i32.const 68) (i32.const 5)))
  (drop (call $intercept (global.get $null_functions) (i32.const 72) (i32.const 6)))
  (drop (call $intercept (global.get $null_functions) (i32.const 24) (i32.const 7)))
  (call $none))

;; A file has one stream to read and one to write. Each keeps a position of its own, and the first
;; stays at its end once it got there. So every read begins by closing both, as a seek does.
(func $file_reader (param $file i32) (param $reader i32) (result i32)
  (if (i64.lt_s (call $file_seek (local.get $file) (i64.const 0) (global.get $SEEK_CUR)) (i64.const 0))
    (then (return (i32.const -1))))
  (call_indirect (param i32 i32) (result i32) (local.get $file) (local.get $reader) (global.get $libc_reader)))

;; A write in append mode moves the position to the end. The mode is at offset 16.
(func $file_writer (param $file i32) (param $writer i32) (result i32)
  (if (i32.and (i32.load offset=16 (local.get $file)) (global.get $O_APPEND))
    (then (drop (call $file_seek (local.get $file) (i64.const 0) (global.get $SEEK_END)))))
  (call_indirect (param i32 i32) (result i32) (local.get $file) (local.get $writer) (global.get $libc_writer)))

;; libc would go to the end of a file in append mode at every seek or `tell`, so it is not shown the mode.
(func $file_seek (param $file i32) (param $offset i64) (param $whence i32) (result i64)
  (local $flags i32)
  (local.set $flags (i32.load offset=16 (local.get $file)))
  (i32.store offset=16 (local.get $file) (i32.and (local.get $flags) (i32.xor (global.get $O_APPEND) (i32.const -1))))
  (call_indirect (param i32 i64 i32) (result i64) (local.get $file) (local.get $offset) (local.get $whence) (global.get $libc_seek))
  (i32.store offset=16 (local.get $file) (local.get $flags))
  (call_indirect (param i32) (local.get $file) (global.get $libc_close_streams)))

;; The host moves this much at most in one call. Natively a file takes or gives all, and `tarfile` relies on that.
(global $PIECE_BYTES i32 (i32.const 65536))
;; In place of an offset to read at.
(global $WRITES i64 (i64.const -2))
(global $READS i64 (i64.const -1))

(func $write_whole (export "shortcut:write") (param i32 i32 i32) (result i32)
  (call $in_pieces (local.get 0) (local.get 1) (local.get 2) (global.get $WRITES)))

(func $read_whole (export "shortcut:read") (param i32 i32 i32) (result i32)
  (call $in_pieces (local.get 0) (local.get 1) (local.get 2) (global.get $READS)))

(func $pread_whole (export "shortcut:pread") (param i32 i32 i32 i64) (result i32)
  (if (i64.lt_s (local.get 3) (i64.const 0)) (then (return (i32.const 0))))
  (call $in_pieces (local.get 0) (local.get 1) (local.get 2) (local.get 3)))

;; Gives 0 for what is one piece, or not for a file, which leaves it to libc.
(func $in_pieces (param $number i32) (param $buffer i32) (param $length i32) (param $offset i64) (result i32)
  (local $entry i32) (local $done i32) (local $at i32) (local $piece i32) (local $moved i32)
  (if (i32.le_u (local.get $length) (global.get $PIECE_BYTES)) (then (return (i32.const 0))))
  (if (i32.eqz (local.tee $entry (call $descriptor (local.get $number)))) (then (return (i32.const 0))))
  ;; A file's reader is the first of our callbacks.
  (if (i32.ne (i32.load offset=4 (i32.load offset=4 (local.get $entry))) (global.get $table_base))
    (then (return (i32.const 0))))
  (loop $next
    (local.set $at (i32.add (local.get $buffer) (local.get $done)))
    (local.set $piece (i32.sub (local.get $length) (local.get $done)))
    (if (i32.gt_u (local.get $piece) (global.get $PIECE_BYTES)) (then (local.set $piece (global.get $PIECE_BYTES))))
    (local.set $moved
      (if (result i32) (i64.eq (local.get $offset) (global.get $WRITES))
        (then (call $write (local.get $number) (local.get $at) (local.get $piece)))
        (else
          (if (result i32) (i64.eq (local.get $offset) (global.get $READS))
            (then (call $read (local.get $number) (local.get $at) (local.get $piece)))
            (else
              (call $pread (local.get $number) (local.get $at) (local.get $piece)
                (i64.add (local.get $offset) (i64.extend_i32_u (local.get $done)))))))))
    ;; A failure after the first piece shows at the next call.
    (if (i32.le_s (local.get $moved) (i32.const 0))
      (then (return (select (local.get $done) (local.get $moved) (local.get $done)))))
    (br_if $next (i32.lt_u (local.tee $done (i32.add (local.get $done) (local.get $moved))) (local.get $length))))
  (local.get $done))

(func $file_stat (param $file i32) (param $stat i32) (result i32)
  (call $complete (local.get $stat)
    (call_indirect (param i32 i32) (result i32) (local.get $file) (local.get $stat) (global.get $libc_stat))))

(func $keep_data (param i32))
(func $null_stat (param i32) (param $stat i32) (result i32) (call $invent (local.get $stat) (global.get $DEVICE_MODE)))
(func $null_read (param i32 i32 i32 i32 i32 i32) (result i32) (i32.const 0))
(func $null_write (param i32 i32) (param $length i32) (param i32 i32 i32) (result i32) (local.get $length))
(func $null_seek (param i32 i64 i32) (result i64) (i64.const 0))

(func $open_null (result i32)
  (i32.store (call $scratch) (i32.const 0))
  (i32.store offset=4 (call $scratch) (global.get $null_functions))
  (call $insert_descriptor (call $scratch)))

;; Gives a second descriptor with the same data, or -1.
(func $duplicate (param $number i32) (result i32)
  (local $entry i32) (local $copy i32)
  (if (i32.eqz (local.tee $entry (call $descriptor (local.get $number)))) (then (return (i32.const -1))))
  (i64.store (call $scratch) (i64.load (local.get $entry)))
  (local.set $copy (call $insert_descriptor (call $scratch)))
  (call $note_duplicate (local.get $number))
  (call $note_duplicate (local.get $copy))
  (local.get $copy))

(func $note_duplicate (param $number i32)
  (if (i32.ge_s (local.get $number) (global.get $duplicates_end))
    (then (global.set $duplicates_end (i32.add (local.get $number) (i32.const 1))))))

(func $py_duplicate (param i32) (param $arguments i32) (param i32) (result i32)
  (call $PyLong_FromLongLong (i64.extend_i32_s (call $duplicate (call $int_argument (local.get $arguments))))))

(func $py_exchange (param i32) (param $arguments i32) (param i32) (result i32)
  (local $one i32) (local $other i32) (local $kept i64)
  (call $note_duplicate (local.tee $one (call $int_argument (local.get $arguments))))
  (call $note_duplicate (local.tee $other (call $int_argument (i32.add (local.get $arguments) (i32.const 4)))))
  (local.set $kept (i64.load (local.tee $one (call $descriptor (local.get $one)))))
  (i64.store (local.get $one) (i64.load (local.tee $other (call $descriptor (local.get $other)))))
  (i64.store (local.get $other) (local.get $kept))
  (call $none))

(func $py_status_flags (param i32) (param $arguments i32) (param i32) (result i32)
  (call $PyLong_FromLongLong
    (i64.extend_i32_s (call $fcntl (call $int_argument (local.get $arguments)) (i32.const 3) (i32.const 0)))))

;; Only the last of a set of duplicates frees their data.
(func $before_close (export "before:close") (param $number i32) (result i32)
  (call $spare_shared_data (local.get $number))
  (i32.const 0))

(func $spare_shared_data (param $number i32)
  (local $entry i32) (local $other i32) (local $each i32)
  (if (i32.ge_u (local.get $number) (global.get $duplicates_end)) (then (return)))
  (if (i32.eqz (local.tee $entry (call $descriptor (local.get $number)))) (then (return)))
  (loop $next
    (local.set $other (call $descriptor (local.get $each)))
    (if (i32.and (i32.ne (local.get $other) (i32.const 0)) (i32.ne (local.get $other) (local.get $entry)))
      (then
        (if (i64.eq (i64.load (local.get $other)) (i64.load (local.get $entry)))
          (then (i32.store offset=4 (local.get $entry) (global.get $shared_functions)) (return)))))
    (br_if $next (i32.lt_u (local.tee $each (i32.add (local.get $each) (i32.const 1))) (global.get $duplicates_end)))))
