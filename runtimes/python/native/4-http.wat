;; `wasi:http`, with handles as plain numbers. componentize-py's own bindings make an object and a
;; finalizer for each, which costs more than the calls do, and never free their copy of what is sent.
;;
;; A result is in `$scratch`: a byte for its case, and then its value, as aligned as the widest case needs.

(func $py_new_fields (param i32 i32 i32) (result i32)
  (call $int (call $new_fields)))

(func $py_append_field (param i32) (param $arguments i32) (param i32) (result i32)
  (call $append_field (call $int_argument (local.get $arguments))
    (call $nth_bytes (local.get $arguments) (i32.const 1))
    (call $nth_bytes (local.get $arguments) (i32.const 2))
    (call $scratch))
  (if (i32.load8_u (call $scratch)) (then (call $drop_fields (call $int_argument (local.get $arguments)))))
  (call $bool (i32.eqz (i32.load8_u (call $scratch)))))

(global $OTHER_METHOD i32 (i32.const 9))
(global $SOME i32 (i32.const 1))

(func $py_new_request (param i32) (param $arguments i32) (param i32) (result i32)
  (local $request i32)
  (local.set $request (call $new_request (call $int_argument (local.get $arguments))))
  (call $set_method (local.get $request) (global.get $OTHER_METHOD) (call $nth_bytes (local.get $arguments) (i32.const 1)))
  (call $set_scheme (local.get $request) (global.get $SOME)
    (call $nth_int (local.get $arguments) (i32.const 2)) (i32.const 0) (i32.const 0))
  (call $set_authority (local.get $request) (global.get $SOME) (call $nth_bytes (local.get $arguments) (i32.const 3)))
  (call $set_path (local.get $request) (global.get $SOME) (call $nth_bytes (local.get $arguments) (i32.const 4)))
  ;; Each of the four has left whether it failed.
  (if (i32.or (i32.or (i32.or)))
    (then (call $drop_request (local.get $request)) (return (call $none))))
  (call $int (local.get $request)))

(func $py_open_upload (param i32) (param $arguments i32) (param i32) (result i32)
  (local $body i32) (local $stream i32)
  (call $request_body (call $int_argument (local.get $arguments)) (call $scratch))
  (if (i32.load8_u (call $scratch))
    (then (call $drop_request (call $int_argument (local.get $arguments))) (return (call $none))))
  (call $upload_stream (local.tee $body (call $first_handle)) (call $scratch))
  (local.set $stream (call $first_handle))
  (call $handles (call $subscribe_output (local.get $stream)) (local.get $stream) (local.get $body)))

(func $py_check_write (param i32) (param $arguments i32) (param i32) (result i32)
  (call $check_write (call $int_argument (local.get $arguments)) (call $scratch))
  (if (i32.load8_u (call $scratch)) (then (call $drop_stream_error (i32.const 8)) (return (call $none))))
  (call $PyLong_FromLongLong (i64.load offset=8 (call $scratch))))

(func $py_write_stream (param i32) (param $arguments i32) (param i32) (result i32)
  (call $write_stream (call $int_argument (local.get $arguments))
    (call $nth_bytes (local.get $arguments) (i32.const 1)) (call $scratch))
  (if (i32.load8_u (call $scratch)) (then (call $drop_stream_error (i32.const 4))))
  (call $none))

;; The first case of the error at this offset, `last-operation-failed`, holds a handle.
(func $drop_stream_error (param $error i32)
  (local.set $error (i32.add (call $scratch) (local.get $error)))
  (if (i32.eqz (i32.load8_u (local.get $error))) (then (call $drop_error (i32.load offset=4 (local.get $error))))))

(func $py_close_upload (param i32) (param $arguments i32) (param i32) (result i32)
  (call $drop_pollable (call $int_argument (local.get $arguments)))
  (call $drop_output (call $nth_int (local.get $arguments) (i32.const 1)))
  (if (call $nth_int (local.get $arguments) (i32.const 3))
    (then
      (global.set $last_given (i32.const 0))
      (call $finish_upload (call $nth_int (local.get $arguments) (i32.const 2)) (i32.const 0) (i32.const 0) (call $scratch))
      (call $free (global.get $last_given)))
    (else (call $drop_upload (call $nth_int (local.get $arguments) (i32.const 2)))))
  (call $none))

(func $py_send_request (param i32) (param $arguments i32) (param i32) (result i32)
  (local $future i32)
  (global.set $last_given (i32.const 0))
  (call $send_request (call $int_argument (local.get $arguments)) (i32.const 0) (i32.const 0) (call $scratch))
  (if (i32.load8_u (call $scratch)) (then (return (call $raise (i32.load8_u offset=8 (call $scratch))))))
  (local.set $future (i32.load offset=8 (call $scratch)))
  (call $handles (call $subscribe_future (local.get $future)) (i32.const 0) (local.get $future)))

(func $py_take_response (param i32) (param $arguments i32) (param i32) (result i32)
  (local $response i32) (local $headers i32) (local $body i32) (local $stream i32) (local $handles i32)
  (global.set $last_given (i32.const 0))
  ;; An option of a result of a result. Only the innermost can fail once the future is ready.
  (call $future_get (call $int_argument (local.get $arguments)) (call $scratch))
  (if (i32.load8_u offset=16 (call $scratch)) (then (return (call $raise (i32.load8_u offset=24 (call $scratch))))))
  (local.set $response (i32.load offset=24 (call $scratch)))
  (local.set $headers (call $take_headers (call $response_headers (local.get $response))))
  (if (i32.eqz (local.get $headers)) (then (call $drop_response (local.get $response)) (return (i32.const 0))))
  (call $response_body (local.get $response) (call $scratch))
  (call $download_stream (local.tee $body (call $first_handle)) (call $scratch))
  (local.set $stream (call $first_handle))
  (local.set $handles (call $handles (call $subscribe (local.get $stream)) (local.get $stream) (local.get $body)))
  (i32.store (call $scratch) (call $response_status (local.get $response)))
  (i32.store offset=4 (call $scratch) (local.get $headers))
  (i32.store offset=8 (call $scratch) (local.get $handles))
  (call $drop_response (local.get $response))
  (call $Py_BuildValue (call $format (global.get $RESPONSE_FORMAT)) (call $scratch)))

;; Drops the fields, and gives a list of their names and values.
(func $take_headers (param $fields i32) (result i32)
  (local $entries i32) (local $left i32) (local $entry i32) (local $list i32) (local $header i32)
  (call $field_entries (local.get $fields) (call $scratch))
  (local.set $entries (i32.load (call $scratch)))
  (local.set $list (call $PyList_New (local.tee $left (i32.load offset=4 (call $scratch)))))
  (call $drop_fields (local.get $fields))
  (loop $each
    (if (local.get $left)
      (then
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (local.set $entry (i32.add (local.get $entries) (i32.mul (local.get $left) (i32.const 16))))
        (if (local.get $list)
          (then
            (if (local.tee $header (call $Py_BuildValue (call $format (global.get $HEADER_FORMAT)) (local.get $entry)))
              (then (drop (call $PyList_SetItem (local.get $list) (local.get $left) (local.get $header))))
              (else (call $Py_DecRef (local.get $list)) (local.set $list (i32.const 0))))))
        (call $free (i32.load (local.get $entry)))
        (call $free (i32.load offset=8 (local.get $entry)))
        (br $each))))
  (call $free (local.get $entries))
  (local.get $list))

(func $py_read_stream (param i32) (param $arguments i32) (param i32) (result i32)
  (local $content i32) (local $error i32)
  (call $read_stream (call $int_argument (local.get $arguments))
    (i64.extend_i32_u (call $nth_int (local.get $arguments) (i32.const 1))) (call $scratch))
  (if (i32.load8_u (call $scratch))
    (then
      (if (i32.load8_u offset=4 (call $scratch)) (then (return (call $none))))
      (global.set $last_given (i32.const 0))
      (call $describe_error (local.tee $error (i32.load offset=8 (call $scratch))) (call $scratch))
      (call $drop_error (local.get $error))
      (return (call $raise (i32.const 0)))))
  (call $PyBytes_FromStringAndSize (local.tee $content (i32.load offset=4 (call $scratch))) (i32.load offset=8 (call $scratch)))
  (call $free (local.get $content)))

(func $py_close_response (param i32) (param $arguments i32) (param i32) (result i32)
  (local $stream i32)
  (call $drop_pollable (call $int_argument (local.get $arguments)))
  (if (local.tee $stream (call $nth_int (local.get $arguments) (i32.const 1)))
    (then (call $drop_input (local.get $stream)) (call $drop_download (call $nth_int (local.get $arguments) (i32.const 2))))
    (else (call $drop_future (call $nth_int (local.get $arguments) (i32.const 2)))))
  (call $none))

;; No error holds more than one text, so that is the last thing that the host gave.
(func $raise (param $case i32) (result i32)
  (local $details i32)
  (i32.store (call $scratch) (local.get $case))
  (i32.store offset=4 (call $scratch) (global.get $last_given))
  (i32.store offset=8 (call $scratch) (global.get $last_given_bytes))
  (if (local.tee $details (call $Py_BuildValue (call $format (global.get $ERROR_FORMAT)) (call $scratch)))
    (then
      (call $PyErr_SetObject (i32.load (global.get $PyExc_ValueError)) (local.get $details))
      (call $Py_DecRef (local.get $details))))
  (call $free (global.get $last_given))
  (i32.const 0))

(func $first_handle (result i32) (i32.load offset=4 (call $scratch)))

(func $handles (param $pollable i32) (param $stream i32) (param $owner i32) (result i32)
  (i32.store (call $scratch) (local.get $pollable))
  (i32.store offset=4 (call $scratch) (local.get $stream))
  (i32.store offset=8 (call $scratch) (local.get $owner))
  (call $Py_BuildValue (call $format (global.get $HANDLES_FORMAT)) (call $scratch)))
