;; Cooperative threads: one runs until it waits, and then hands over to the next that can run.
;; CPython waits only after it has given up the GIL, so its own threads and locks work unchanged.
;;
;; All threads are in one ring. A thread is a record of these fields, by offset:
;;    0 next in the ring      4 id, for pthread_self    8 the host's index for it
;;   12 start function       16 its argument           20 bottom of its C stack; 0 for the main one
;;   24 saved stack pointer  28 what it waits on; 0 while it can run
;;   32 deadline, in monotonic nanoseconds (i64)       40 pollables that wake it   44 their count
;;   48 whether its deadline woke it                   52 whether it has ended
;;   56 whether it is detached                         64 its 128 thread-specific values

(global $THREAD_BYTES i32 (i32.const 576))
(global $KEYS i32 (i32.const 128))
(global $NEVER i64 (i64.const -1))
;; What a thread can wait on, besides the address of a condition variable or of a thread.
(global $ON_ITS_OWN i32 (i32.const 1))
(global $ON_NOTIFY i32 (i32.const 2))
;; Threads that keep waking each other must not starve timers and input.
(global $HANDOVERS_BETWEEN_POLLS i32 (i32.const 32))
;; CPython raises RecursionError by the depth of its C stack, but it is the engine's stack that
;; would trap, and that grows by up to this many bytes for each byte of the C stack.
(global $ENGINE_BYTES_PER_C_BYTE i32 (i32.const 4))
;; Room below CPython's limit for C code that does not check its depth.
(global $STACK_SLACK_BYTES i32 (i32.const 32768))

(global $current (mut i32) (i32.const 0))
(global $handovers (mut i32) (i32.const 0))
(global $stack_bytes (mut i32) (i32.const 1048576))
;; Where the table has the host's three functions; 0 without the `threads` grant.
(global $host_slots (mut i32) (i32.const 0))

;; host/src/sandbox/threads/ gives this interface.
(func (export "executa_threads_v1_attach") (param $slots i32) (param $engine_stack_bytes i32)
  (local $bytes i32)
  (global.set $host_slots (local.get $slots))
  (local.set $bytes (i32.div_u (local.get $engine_stack_bytes) (global.get $ENGINE_BYTES_PER_C_BYTE)))
  (if (i32.lt_u (local.get $bytes) (global.get $stack_bytes))
    (then (global.set $stack_bytes (local.get $bytes)))))

(func $host_spawn (param $thread i32) (result i32)
  (call_indirect (param i32) (result i32) (local.get $thread) (global.get $host_slots)))
(func $host_current (result i32)
  (call_indirect (result i32) (i32.add (global.get $host_slots) (i32.const 1))))
(func $host_switch (param $index i32)
  (call_indirect (param i32) (local.get $index) (i32.add (global.get $host_slots) (i32.const 2))))

;; A thread's whole life. Gives the host's index of the thread that runs next.
(func (export "executa_threads_v1_run") (param $thread i32) (result i32)
  (local $before i32)
  (drop (call_indirect (param i32) (result i32)
    (i32.load offset=16 (local.get $thread)) (i32.load offset=12 (local.get $thread))))
  (i32.store offset=52 (local.get $thread) (i32.const 1))
  (call $wake (local.get $thread) (i32.const 1))

  (local.set $before (call $previous (local.get $thread)))
  (i32.store (local.get $before) (i32.load (local.get $thread)))
  (call $become (call $choose_after (local.get $before)))
  ;; By now the stack pointer is the next thread's, so this stack is out of use.
  (call $free (i32.load offset=20 (local.get $thread)))
  (if (i32.load offset=56 (local.get $thread))
    (then (call $free (local.get $thread))))
  (i32.load offset=8 (global.get $current)))

;; Adds a thread that runs once the current one waits. Gives 0 if there is no grant or no room.
(func $spawn (param $function i32) (param $argument i32) (result i32)
  (local $thread i32) (local $stack i32) (local $index i32)
  (if (i32.eqz (global.get $host_slots)) (then (return (i32.const 0))))
  (local.set $thread (call $calloc (i32.const 1) (global.get $THREAD_BYTES)))
  (local.set $stack (call $malloc (global.get $stack_bytes)))
  (local.set $index (i32.const -1))
  (if (i32.and (i32.ne (local.get $thread) (i32.const 0)) (i32.ne (local.get $stack) (i32.const 0)))
    (then (local.set $index (call $host_spawn (local.get $thread)))))
  (if (i32.eq (local.get $index) (i32.const -1))
    (then
      (call $free (local.get $stack))
      (call $free (local.get $thread))
      (return (i32.const 0))))

  (i32.store offset=8 (global.get $current) (call $host_current))
  (i32.store offset=4 (local.get $thread) (local.get $thread))
  (i32.store offset=8 (local.get $thread) (local.get $index))
  (i32.store offset=12 (local.get $thread) (local.get $function))
  (i32.store offset=16 (local.get $thread) (local.get $argument))
  (i32.store offset=20 (local.get $thread) (local.get $stack))
  (i32.store offset=24 (local.get $thread) (i32.add (local.get $stack) (global.get $stack_bytes)))
  (i32.store (call $previous (global.get $current)) (local.get $thread))
  (i32.store (local.get $thread) (global.get $current))
  (local.get $thread))

(func $previous (param $thread i32) (result i32)
  (local $other i32)
  (local.set $other (local.get $thread))
  (loop $around
    (if (i32.ne (i32.load (local.get $other)) (local.get $thread))
      (then (local.set $other (i32.load (local.get $other))) (br $around))))
  (local.get $other))

;; Runs other threads until `wake`, a pollable or the deadline. Gives whether it was the deadline.
(func $wait (param $on i32) (param $pollables i32) (param $count i32) (param $deadline i64) (result i32)
  (local $thread i32)
  (local.set $thread (global.get $current))
  (i32.store offset=28 (local.get $thread) (local.get $on))
  (i64.store offset=32 (local.get $thread) (local.get $deadline))
  (i32.store offset=40 (local.get $thread) (local.get $pollables))
  (i32.store offset=44 (local.get $thread) (local.get $count))
  (i32.store offset=48 (local.get $thread) (i32.const 0))
  (call $hand_over)
  (i32.load offset=48 (local.get $thread)))

;; Returns when it is the current thread's turn again.
(func $hand_over
  (local $thread i32) (local $next i32)
  (local.set $thread (global.get $current))
  (local.set $next (call $choose_after (local.get $thread)))
  (if (i32.ne (local.get $next) (local.get $thread))
    (then
      (i32.store offset=24 (local.get $thread) (global.get $stack_pointer))
      (call $become (local.get $next))
      (call $host_switch (i32.load offset=8 (local.get $next))))))

(func $become (param $thread i32)
  (global.set $current (local.get $thread))
  (global.set $stack_pointer (i32.load offset=24 (local.get $thread))))

;; Lets the first, or every, thread that waits on `$on` run.
(func $wake (param $on i32) (param $every i32)
  (local $thread i32)
  (local.set $thread (global.get $current))
  (loop $around
    (if (i32.eq (i32.load offset=28 (local.get $thread)) (local.get $on))
      (then
        (i32.store offset=28 (local.get $thread) (i32.const 0))
        (if (i32.eqz (local.get $every)) (then (return)))))
    (br_if $around (i32.ne (local.tee $thread (i32.load (local.get $thread))) (global.get $current)))))

;; The next thread that can run, `$last` itself being the last candidate. Sleeps until there is one.
(func $choose_after (param $last i32) (result i32)
  (local $thread i32)
  (global.set $handovers (i32.add (global.get $handovers) (i32.const 1)))
  (if (i32.gt_u (global.get $handovers) (global.get $HANDOVERS_BETWEEN_POLLS))
    (then (call $poll_ring (local.get $last) (i64.const 0))))
  (local.set $thread (local.get $last))
  (loop $around
    (local.set $thread (i32.load (local.get $thread)))
    (if (i32.eqz (i32.load offset=28 (local.get $thread))) (then (return (local.get $thread))))
    (if (i32.eq (local.get $thread) (local.get $last))
      (then (call $poll_ring (local.get $last) (global.get $NEVER))))
    (br $around))
  (unreachable))
