;; What stands in for wasi-libc's stubs. After the snapshot, `build` has libc run the exports here as
;; hooks: see host/src/author/build/python/interpreter/hooks.rs.

(global $EAGAIN i32 (i32.const 6))
(global $ETIMEDOUT i32 (i32.const 73))
;; libc forgets which clock a condition variable has, and CPython uses both. A deadline after
;; September 2001 is the wall clock's: the monotonic one starts with the instance.
(global $FIRST_WALL_CLOCK_SECOND i64 (i64.const 1000000000))
;; A later deadline is never reached, and would overflow as nanoseconds.
(global $LAST_SECOND i64 (i64.const 9000000000))

(global $localtime_callable (mut i32) (i32.const 0))
(global $mktime_callable (mut i32) (i32.const 0))

;; Runs before the snapshot, while libc's own functions are still in place.
(func $adopt_main_thread
  (local $key i32)
  (global.set $current (call $main_thread))
  (i32.store (call $main_thread) (call $main_thread))
  (i32.store offset=4 (call $main_thread) (call $libc_self))
  (loop $each
    (drop (call $pthread_setspecific (local.get $key) (call $libc_getspecific (local.get $key))))
    (br_if $each (i32.lt_u (local.tee $key (i32.add (local.get $key) (i32.const 1))) (global.get $KEYS)))))

(func $pthread_create (export "replace:pthread_create")
  (param $id i32) (param $attributes i32) (param $function i32) (param $argument i32) (result i32)
  (i32.store (local.get $id) (call $spawn (local.get $function) (local.get $argument)))
  (select (i32.const 0) (global.get $EAGAIN) (i32.load (local.get $id))))

(func $pthread_self (export "replace:pthread_self") (result i32)
  (i32.load offset=4 (global.get $current)))

(func $pthread_detach (export "replace:pthread_detach") (param $thread i32) (result i32)
  (if (i32.load offset=52 (local.get $thread))
    (then (call $free (local.get $thread)))
    (else (i32.store offset=56 (local.get $thread) (i32.const 1))))
  (i32.const 0))

(func $pthread_join (export "replace:pthread_join") (param $thread i32) (param $result i32) (result i32)
  (if (i32.eqz (i32.load offset=52 (local.get $thread)))
    (then (drop (call $wait (local.get $thread) (i32.const 0) (i32.const 0) (global.get $NEVER)))))
  (call $free (local.get $thread))
  (i32.const 0))

(func $pthread_getspecific (export "replace:pthread_getspecific") (param $key i32) (result i32)
  (i32.load offset=64 (call $entry (global.get $current) (local.get $key))))

(func $pthread_setspecific (export "replace:pthread_setspecific") (param $key i32) (param $value i32) (result i32)
  (i32.store offset=64 (call $entry (global.get $current) (local.get $key)) (local.get $value))
  (i32.const 0))

(func $pthread_cond_signal (export "replace:pthread_cond_signal") (param $condition i32) (result i32)
  (call $wake (local.get $condition) (i32.const 0))
  (i32.const 0))

(func $pthread_cond_wait (export "replace:pthread_cond_wait") (param $condition i32) (param $mutex i32) (result i32)
  (call $wait_unlocked (local.get $condition) (local.get $mutex) (global.get $NEVER)))

(func $pthread_cond_timedwait (export "replace:pthread_cond_timedwait")
  (param $condition i32) (param $mutex i32) (param $until i32) (result i32)
  (local $deadline i64) (local $wall i64)
  (local.set $deadline (call $nanoseconds (local.get $until)))
  (if (i64.gt_s (i64.load (local.get $until)) (global.get $FIRST_WALL_CLOCK_SECOND))
    (then
      (call $wall_clock (call $scratch))
      (local.set $wall (call $nanoseconds (call $scratch)))
      (local.set $deadline
        (select (i64.add (call $now) (i64.sub (local.get $deadline) (local.get $wall))) (i64.const 0)
          (i64.gt_u (local.get $deadline) (local.get $wall))))))
  (call $wait_unlocked (local.get $condition) (local.get $mutex) (local.get $deadline)))

(func $wait_unlocked (param $condition i32) (param $mutex i32) (param $deadline i64) (result i32)
  (local $timed_out i32)
  (drop (call $unlock (local.get $mutex)))
  (local.set $timed_out (call $wait (local.get $condition) (i32.const 0) (i32.const 0) (local.get $deadline)))
  (drop (call $lock (local.get $mutex)))
  (select (global.get $ETIMEDOUT) (i32.const 0) (local.get $timed_out)))

(func $nanoseconds (param $timespec i32) (result i64)
  (local $seconds i64)
  (local.set $seconds (i64.load (local.get $timespec)))
  (if (i64.gt_u (local.get $seconds) (global.get $LAST_SECOND))
    (then (local.set $seconds (global.get $LAST_SECOND))))
  (i64.add (i64.mul (local.get $seconds) (i64.const 1000000000)) (i64.load32_u offset=8 (local.get $timespec))))

;; CPython asks these three about the current thread alone, to set its recursion limit.
(func $pthread_getattr_np (export "replace:pthread_getattr_np") (param i32 i32) (result i32)
  (i32.const 0))

(func $pthread_attr_getguardsize (export "replace:pthread_attr_getguardsize") (param i32) (param $size i32) (result i32)
  (i32.store (local.get $size) (global.get $STACK_SLACK_BYTES))
  (i32.const 0))

(func $pthread_attr_getstack (export "replace:pthread_attr_getstack")
  (param i32) (param $bottom i32) (param $size i32) (result i32)
  (i32.store (local.get $bottom)
    (select (i32.sub (global.get $main_stack_top) (global.get $stack_bytes)) (i32.load offset=20 (global.get $current))
      (i32.eq (global.get $current) (call $main_thread))))
  (i32.store (local.get $size) (i32.sub (global.get $stack_bytes) (global.get $STACK_SLACK_BYTES)))
  (i32.const 0))

(func $sched_yield (export "replace:sched_yield") (result i32)
  (call $hand_over)
  (i32.const 0))

;; As libc's own, it knows the monotonic clock alone.
(func $clock_nanosleep (export "replace:clock_nanosleep")
  (param $clock i32) (param $is_absolute i32) (param $time i32) (param $left i32) (result i32)
  (drop (call $wait (global.get $ON_ITS_OWN) (i32.const 0) (i32.const 0)
    (i64.add (call $nanoseconds (local.get $time)) (select (i64.const 0) (call $now) (local.get $is_absolute)))))
  (i32.const 0))

;; A lone thread can leave the waiting to libc, which saves a call of the host.
(func $before_read (export "before:read") (param $descriptor i32) (param i32 i32) (result i32)
  (if (i32.and (i32.eqz (local.get $descriptor)) (i32.ne (i32.load (global.get $current)) (global.get $current)))
    (then
      (loop $until_ready
        (drop (call $wait (global.get $ON_ITS_OWN) (call $stdin_pollable) (i32.const 1) (global.get $NEVER)))
        ;; A thread that ran in between may have taken the input.
        (br_if $until_ready (i32.eqz (call $is_ready (i32.load (call $stdin_pollable))))))))
  (i32.const 0))

(func $localtime_r (export "replace:localtime_r") (param $seconds i32) (param $tm i32) (result i32)
  (i64.store (call $scratch) (i64.load (local.get $seconds)))
  (i32.store offset=8 (call $scratch) (local.get $tm))
  (select (i32.const 0) (local.get $tm)
    (i64.eq (call $call_python (global.get $localtime_callable) (global.get $memory_base)) (i64.const -1))))

(func $mktime (export "replace:mktime") (param $tm i32) (result i64)
  (i32.store (call $scratch) (local.get $tm))
  (call $call_python (global.get $mktime_callable) (i32.add (global.get $memory_base) (i32.const 1))))

;; Calls with the arguments in `$scratch`. Gives the integer result, 0 for None, or -1 for an exception.
(func $call_python (param $callable i32) (param $format i32) (result i64)
  (local $gil i32) (local $result i32) (local $value i64)
  (local.set $gil (call $PyGILState_Ensure))
  (local.set $result (call $PyObject_CallFunction (local.get $callable) (local.get $format) (call $scratch)))
  (if (i32.eqz (local.get $result))
    (then (call $PyErr_Clear) (local.set $value (i64.const -1)))
    (else
      (if (i32.ne (local.get $result) (call $none))
        (then (local.set $value (call $PyLong_AsLongLong (local.get $result)))))
      (call $Py_DecRef (local.get $result))))
  (call $PyGILState_Release (local.get $gil))
  (local.get $value))
