;; The Python module. `_executa_native.pyi` describes its functions, which trust their arguments:
;; only the runtime calls them.

(global $METH_FASTCALL i32 (i32.const 0x80))
(global $PyBUF_WRITE i32 (i32.const 0x200))
(global $PYTHON_API_VERSION i32 (i32.const 1013))
;; The reference count of a static object.
(global $IMMORTAL i32 (i32.const 0x70000000))

(func (export "PyInit__executa_native") (result i32)
  (local $name i32) (local $method i32) (local $slot i32)
  (call $adopt_main_thread)
  (local.set $name (call $next_text (call $module_name)))
  (local.set $method (call $method_definitions))
  (local.set $slot (i32.add (global.get $table_base) (global.get $CALLBACKS)))
  ;; A PyMethodDef is a name, a function, flags and a docstring.
  (loop $each
    (i32.store (local.get $method) (local.get $name))
    (i32.store offset=4 (local.get $method) (local.get $slot))
    (i32.store offset=8 (local.get $method) (global.get $METH_FASTCALL))
    (local.set $method (i32.add (local.get $method) (i32.const 16)))
    (local.set $slot (i32.add (local.get $slot) (i32.const 1)))
    (br_if $each (i32.load8_u (local.tee $name (call $next_text (local.get $name))))))
  ;; A PyModuleDef's reference count, name, size of state, and methods.
  (i32.store (call $module_definition) (global.get $IMMORTAL))
  (i32.store offset=20 (call $module_definition) (call $module_name))
  (i32.store offset=28 (call $module_definition) (i32.const -1))
  (i32.store offset=32 (call $module_definition) (call $method_definitions))
  (call $PyModule_Create2 (call $module_definition) (global.get $PYTHON_API_VERSION)))

(func $none (result i32) (call $Py_GetConstant (i32.const 0)))
;; False and True are the constants 1 and 2.
(func $bool (param $value i32) (result i32)
  (call $Py_GetConstant (select (i32.const 2) (i32.const 1) (local.get $value))))
(func $int_argument (param $address i32) (result i32)
  (i32.wrap_i64 (call $PyLong_AsLongLong (i32.load (local.get $address)))))
(func $nth_int (param $arguments i32) (param $index i32) (result i32)
  (call $int_argument (call $entry (local.get $arguments) (local.get $index))))
;; Gives the address and the size.
(func $nth_bytes (param $arguments i32) (param $index i32) (result i32 i32)
  (local $bytes i32)
  (call $PyBytes_AsString (local.tee $bytes (i32.load (call $entry (local.get $arguments) (local.get $index)))))
  (call $PyBytes_Size (local.get $bytes)))
(func $int (param $value i32) (result i32) (call $PyLong_FromLongLong (i64.extend_i32_u (local.get $value))))

(func $py_wait (param i32) (param $arguments i32) (param i32) (result i32)
  (local $handles i32) (local $count i32) (local $timeout i64) (local $state i32)
  (local.set $handles (call $PyBytes_AsString (i32.load (local.get $arguments))))
  (local.set $count (i32.div_u (call $PyBytes_Size (i32.load (local.get $arguments))) (i32.const 4)))
  (local.set $timeout (call $PyLong_AsLongLong (i32.load offset=4 (local.get $arguments))))
  (local.set $state (call $PyEval_SaveThread))
  (if (i64.eqz (local.get $timeout))
    (then (call $hand_over))
    (else
      (drop (call $wait (global.get $ON_NOTIFY) (local.get $handles) (local.get $count)
        (if (result i64) (i64.lt_s (local.get $timeout) (i64.const 0))
          (then (global.get $NEVER))
          (else (i64.add (call $now) (local.get $timeout))))))))
  (call $PyEval_RestoreThread (local.get $state))
  (call $none))

(func $py_notify (param i32 i32 i32) (result i32)
  (call $wake (global.get $ON_NOTIFY) (i32.const 1))
  (call $none))

(func $py_stdin_pollable (param i32 i32 i32) (result i32)
  (call $PyLong_FromLongLong (i64.load32_u (call $stdin_pollable))))

(func $py_is_ready (param i32) (param $arguments i32) (param i32) (result i32)
  (call $bool (call $is_ready (call $int_argument (local.get $arguments)))))

(func $py_memory (param i32) (param $arguments i32) (param i32) (result i32)
  (call $PyMemoryView_FromMemory
    (call $int_argument (local.get $arguments))
    (call $int_argument (i32.add (local.get $arguments) (i32.const 4)))
    (global.get $PyBUF_WRITE)))

(func $py_on_local_time (param i32) (param $arguments i32) (param i32) (result i32)
  (global.set $localtime_callable (call $Py_NewRef (i32.load (local.get $arguments))))
  (global.set $mktime_callable (call $Py_NewRef (i32.load offset=4 (local.get $arguments))))
  (call $none))

(func $py_limit_recursion (param i32 i32 i32) (result i32)
  (call $_Py_InitializeRecursionLimits (call $PyThreadState_Get))
  (call $none))

(func $py_can_start_threads (param i32 i32 i32) (result i32)
  (call $bool (global.get $host_slots)))
