;; Stands between a guest and the component model's thread built-ins, which the guest never gets
;; itself. So every thread is counted, and its stack is paid for before it exists.
(module
  (import "guest" "executa_threads_v1_attach" (func $attach (param i32 i32)))
  (import "guest" "executa_threads_v1_run" (func $run (param i32) (result i32)))
  (import "main" "__indirect_function_table" (table $guest 0 funcref))
  ;; A table out of the guest's reach: a call of `$life` would free a stack that is still in use.
  (import "own" "table" (table $own 1 funcref))
  (import "own" "stack_bytes" (global $stack_bytes i32))
  (import "host" "reserve" (func $reserve (param i32) (result i32)))
  (import "host" "new" (func $new (param i32 i32) (result i32)))
  (import "host" "current" (func $current (result i32)))
  (import "host" "switch" (func $switch_to (param i32) (result i32)))
  (import "host" "resume_later" (func $resume_later (param i32)))

  (global $threads (mut i32) (i32.const 0))
  (elem (table $own) (i32.const 0) func $life)
  (elem $offered func $spawn $index $switch)

  ;; Gives the index of a new, suspended thread that calls `$run`, or -1 if there is no room.
  (func $spawn (param $argument i32) (result i32)
    (if (i32.eqz (call $reserve (i32.add (global.get $threads) (i32.const 1))))
      (then (return (i32.const -1))))
    (global.set $threads (i32.add (global.get $threads) (i32.const 1)))
    (call $new (i32.const 0) (local.get $argument)))

  (func $index (result i32)
    (call $current))

  (func $switch (param $index i32)
    (drop (call $switch_to (local.get $index))))

  (func $life (param $argument i32)
    (call $resume_later (call $run (local.get $argument)))
    (global.set $threads (i32.sub (global.get $threads) (i32.const 1)))
    (drop (call $reserve (global.get $threads))))

  (func $start
    (local $slots i32)
    (local.set $slots (table.grow $guest (ref.null func) (i32.const 3)))
    (table.init $guest $offered (local.get $slots) (i32.const 0) (i32.const 3))
    (call $attach (local.get $slots) (global.get $stack_bytes)))
  (start $start))
