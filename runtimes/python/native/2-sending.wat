;; The calls of WASI that take bytes. componentize-py's own bindings copy them and never free the
;; copy, so that a program would lose as much memory as it sends.

(func $py_append_field (param i32) (param $arguments i32) (param i32) (result i32)
  (local $name i32) (local $value i32)
  (local.set $name (i32.load offset=4 (local.get $arguments)))
  (local.set $value (i32.load offset=8 (local.get $arguments)))
  (call $append_field
    (call $int_argument (local.get $arguments))
    (call $PyBytes_AsString (local.get $name))
    (call $PyBytes_Size (local.get $name))
    (call $PyBytes_AsString (local.get $value))
    (call $PyBytes_Size (local.get $value))
    (call $scratch))
  (call $bool (i32.eqz (i32.load8_u (call $scratch)))))

(func $py_write_stream (param i32) (param $arguments i32) (param i32) (result i32)
  (local $content i32)
  (local.set $content (i32.load offset=4 (local.get $arguments)))
  (call $write_stream
    (call $int_argument (local.get $arguments))
    (call $PyBytes_AsString (local.get $content))
    (call $PyBytes_Size (local.get $content))
    (call $scratch))
  ;; An error's first case, `last-operation-failed`, holds a handle.
  (if (i32.and (i32.load8_u (call $scratch)) (i32.eqz (i32.load8_u offset=4 (call $scratch))))
    (then (call $drop_error (i32.load offset=8 (call $scratch)))))
  (call $none))
