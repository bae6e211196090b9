;; Repairs to SQLite's layer over the system, its "VFS" `unix-dotfile`.
;;
;; That layer has one kind of lock, a folder, so even two readers in one program keep each other out.
;; Here a program's connections hold that folder together, and have SQLite's usual levels among themselves.
;; In a `unixFile` the level is at offset 16 and the folder's path at 24. Offset 8, unused, links the holders.

(global $SQLITE_BUSY i32 (i32.const 5))
(global $SHARED i32 (i32.const 1))
(global $RESERVED i32 (i32.const 2))
(global $PENDING i32 (i32.const 3))

(global $sqlite_close (mut i32) (i32.const 0))
(global $sqlite_lock (mut i32) (i32.const 0))
(global $sqlite_unlock (mut i32) (i32.const 0))

;; SQLite's names are not exported, so the way to the layer leads through an open `sqlite3.Connection`.
(func $py_repair_sqlite (param i32) (param $arguments i32) (param i32) (result i32)
  (local $layer i32) (local $methods i32)
  (local.set $layer (i32.load (i32.load offset=8 (i32.load (local.get $arguments)))))
  (local.set $methods
    (call_indirect (param i32 i32) (result i32) (i32.const 0) (i32.const 0) (i32.load (i32.load offset=20 (local.get $layer)))))
  (global.set $sqlite_close (call $intercept (local.get $methods) (i32.const 4) (i32.const 8)))
  (global.set $sqlite_lock (call $intercept (local.get $methods) (i32.const 28) (i32.const 9)))
  (global.set $sqlite_unlock (call $intercept (local.get $methods) (i32.const 32) (i32.const 10)))
  (drop (call $intercept (local.get $methods) (i32.const 36) (i32.const 11)))
  (drop (call $intercept (local.get $layer) (i32.const 56) (i32.const 12)))
  (call $none))

;; The highest level that another connection has on the same database.
(func $others_level (param $file i32) (result i32)
  (local $other i32) (local $level i32)
  (local.set $other (call $holders))
  (loop $each
    (if (local.tee $other (i32.load offset=8 (local.get $other)))
      (then
        (br_if $each (i32.eq (local.get $other) (local.get $file)))
        (br_if $each (i32.le_u (i32.load8_u offset=16 (local.get $other)) (local.get $level)))
        (br_if $each (call $strcmp (i32.load offset=24 (local.get $other)) (i32.load offset=24 (local.get $file))))
        (local.set $level (i32.load8_u offset=16 (local.get $other)))
        (br $each))))
  (local.get $level))

(func $database_lock (param $file i32) (param $level i32) (result i32)
  (local $others i32) (local $failure i32)
  (if (i32.ge_u (i32.load8_u offset=16 (local.get $file)) (local.get $level)) (then (return (i32.const 0))))
  (local.set $others (call $others_level (local.get $file)))
  (if (i32.ge_u (local.get $others)
        (select (global.get $PENDING) (global.get $RESERVED) (i32.eq (local.get $level) (global.get $SHARED))))
    (then (return (global.get $SQLITE_BUSY))))
  ;; A writer waits for the readers that there are, and lets no new one in.
  (if (i32.and (i32.gt_u (local.get $level) (global.get $RESERVED)) (i32.ne (local.get $others) (i32.const 0)))
    (then (i32.store8 offset=16 (local.get $file) (global.get $PENDING)) (return (global.get $SQLITE_BUSY))))
  (if (i32.eqz (i32.load8_u offset=16 (local.get $file)))
    (then
      (if (i32.eqz (local.get $others))
        (then
          (local.set $failure
            (call_indirect (param i32 i32) (result i32) (local.get $file) (local.get $level) (global.get $sqlite_lock)))
          (if (local.get $failure) (then (return (local.get $failure))))))
      (i32.store offset=8 (local.get $file) (i32.load offset=8 (call $holders)))
      (i32.store offset=8 (call $holders) (local.get $file))))
  (i32.store8 offset=16 (local.get $file) (local.get $level))
  (i32.const 0))

(func $database_unlock (param $file i32) (param $level i32) (result i32)
  (local $before i32) (local $failure i32)
  (if (i32.le_u (i32.load8_u offset=16 (local.get $file)) (local.get $level)) (then (return (i32.const 0))))
  (if (i32.eqz (local.get $level))
    (then
      (local.set $before (call $holders))
      (loop $each
        (if (i32.ne (i32.load offset=8 (local.get $before)) (local.get $file))
          (then (local.set $before (i32.load offset=8 (local.get $before))) (br $each))))
      (i32.store offset=8 (local.get $before) (i32.load offset=8 (local.get $file)))
      (i32.store offset=8 (local.get $file) (i32.const 0))
      (if (i32.eqz (call $others_level (local.get $file)))
        (then
          (local.set $failure
            (call_indirect (param i32 i32) (result i32) (local.get $file) (i32.const 0) (global.get $sqlite_unlock)))))))
  (i32.store8 offset=16 (local.get $file) (local.get $level))
  (local.get $failure))

;; SQLite asks this of a journal that it finds, to tell a live writer's from one to roll back.
(func $database_is_reserved (param $file i32) (param $answer i32) (result i32)
  (i32.store (local.get $answer)
    (i32.or
      (i32.ge_u (i32.load8_u offset=16 (local.get $file)) (global.get $RESERVED))
      (i32.ge_u (call $others_level (local.get $file)) (global.get $RESERVED))))
  (i32.const 0))

(func $database_close (param $file i32) (result i32)
  (drop (call $database_unlock (local.get $file) (i32.const 0)))
  (call_indirect (param i32) (result i32) (local.get $file) (global.get $sqlite_close)))

;; SQLite's own seed is all zeros, so `random()` would repeat itself in each instance.
(func $database_randomness (param i32) (param $length i32) (param $seed i32) (result i32)
  (drop (call $getentropy (local.get $seed) (local.get $length)))
  (local.get $length))
