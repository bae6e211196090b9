;; Waiting for the world outside: one call of WASI's `poll` for all threads together.

;; The list for `poll`, and beside it the thread that each entry wakes.
(global $pollables (mut i32) (i32.const 0))
(global $owners (mut i32) (i32.const 0))
(global $listed (mut i32) (i32.const 0))
(global $capacity (mut i32) (i32.const 0))

;; Wakes each thread in `$ring` whose pollable is ready or whose deadline has passed.
;; Sleeps until there is one, but not past `$latest`.
(func $poll_ring (param $ring i32) (param $latest i64)
  (local $timer i32) (local $ready i32) (local $left i32)
  (global.set $handovers (i32.const 0))
  (local.set $latest (call $list_waiting (local.get $ring) (local.get $latest)))
  (if (i64.ne (local.get $latest) (global.get $NEVER))
    (then (call $list (local.tee $timer (call $timer (local.get $latest))) (i32.const 0))))
  (if (i32.eqz (global.get $listed))
    (then
      (drop (call $write (i32.const 2) (call $deadlock_message) (call $strlen (call $deadlock_message))))
      (call $exit (i32.const 1))))

  (call $poll (global.get $pollables) (global.get $listed) (call $scratch))
  (local.set $ready (i32.load (call $scratch)))
  (local.set $left (i32.load offset=4 (call $scratch)))
  (loop $each
    (if (local.get $left)
      (then
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (call $wake_owner (i32.load (call $entry (local.get $ready) (local.get $left))))
        (br $each))))
  (call $free (local.get $ready))

  (if (i64.ne (local.get $latest) (global.get $NEVER))
    (then
      (call $drop_pollable (local.get $timer))
      (call $wake_overdue (local.get $ring) (call $now)))))

;; Lists the pollables of the waiting threads, and gives the first of their deadlines and `$latest`.
(func $list_waiting (param $ring i32) (param $latest i64) (result i64)
  (local $thread i32) (local $left i32)
  (global.set $listed (i32.const 0))
  (local.set $thread (local.get $ring))
  (loop $around
    (if (i32.load offset=28 (local.get $thread))
      (then
        (if (i64.lt_u (i64.load offset=32 (local.get $thread)) (local.get $latest))
          (then (local.set $latest (i64.load offset=32 (local.get $thread)))))
        (local.set $left (i32.load offset=44 (local.get $thread)))
        (loop $each
          (if (local.get $left)
            (then
              (local.set $left (i32.sub (local.get $left) (i32.const 1)))
              (call $list
                (i32.load (call $entry (i32.load offset=40 (local.get $thread)) (local.get $left)))
                (local.get $thread))
              (br $each))))))
    (br_if $around (i32.ne (local.tee $thread (i32.load (local.get $thread))) (local.get $ring))))
  (local.get $latest))

(func $list (param $pollable i32) (param $owner i32)
  (if (i32.eq (global.get $listed) (global.get $capacity))
    (then
      (global.set $capacity (i32.add (global.get $capacity) (i32.const 256)))
      (global.set $pollables (call $regrow (global.get $pollables)))
      (global.set $owners (call $regrow (global.get $owners)))))
  (i32.store (call $entry (global.get $pollables) (global.get $listed)) (local.get $pollable))
  (i32.store (call $entry (global.get $owners) (global.get $listed)) (local.get $owner))
  (global.set $listed (i32.add (global.get $listed) (i32.const 1))))

(func $regrow (param $array i32) (result i32)
  (local.set $array (call $realloc (local.get $array) (i32.mul (global.get $capacity) (i32.const 4))))
  (if (i32.eqz (local.get $array)) (then (unreachable)))
  (local.get $array))

(func $entry (param $array i32) (param $index i32) (result i32)
  (i32.add (local.get $array) (i32.mul (local.get $index) (i32.const 4))))

(func $wake_owner (param $index i32)
  (local $owner i32)
  (if (local.tee $owner (i32.load (call $entry (global.get $owners) (local.get $index))))
    (then (i32.store offset=28 (local.get $owner) (i32.const 0)))))

(func $wake_overdue (param $ring i32) (param $now i64)
  (local $thread i32)
  (local.set $thread (local.get $ring))
  (loop $around
    (if (i32.and
          (i32.ne (i32.load offset=28 (local.get $thread)) (i32.const 0))
          (i64.le_u (i64.load offset=32 (local.get $thread)) (local.get $now)))
      (then
        (i32.store offset=28 (local.get $thread) (i32.const 0))
        (i32.store offset=48 (local.get $thread) (i32.const 1))))
    (br_if $around (i32.ne (local.tee $thread (i32.load (local.get $thread))) (local.get $ring)))))

;; The address of the pollable that is ready when a read of stdin would not block. No handle is 0.
(func $stdin_pollable (result i32)
  (if (i32.eqz (i32.load (call $stdin_pollable_cell)))
    (then (i32.store (call $stdin_pollable_cell) (call $subscribe (call $get_stdin)))))
  (call $stdin_pollable_cell))
