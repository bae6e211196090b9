;; `wasi:http`, with handles as plain numbers. componentize-py's own bindings make an object and a
;; finalizer for each, which costs more than the calls do, and never free their copy of what is sent.
;;
;; A result is in `$scratch`: a byte for its case, and then its value, as aligned as the widest case needs.

(global $OTHER_METHOD i32 (i32.const 9))
(global $SOME i32 (i32.const 1))

(func $py_new_request (param i32) (param $arguments i32) (param $count i32) (result i32)
  (local $list i32) (local $request i32)
  (local.set $count (i32.sub (local.get $count) (i32.const 4)))
  (if (i32.eqz (local.tee $list (call $list_of_bytes (call $entry (local.get $arguments) (i32.const 4)) (local.get $count))))
    (then (return (i32.const 0))))
  (call $new_fields (call $PyBytes_AsString (local.get $list)) (i32.shr_u (local.get $count) (i32.const 1)) (call $scratch))
  (call $Py_DecRef (local.get $list))
  (if (i32.load8_u (call $scratch)) (then (return (call $none))))
  (local.set $request (call $new_request (call $first_handle)))
  (call $set_method (local.get $request) (global.get $OTHER_METHOD) (call $nth_bytes (local.get $arguments) (i32.const 0)))
  (call $set_scheme (local.get $request) (global.get $SOME)
    (call $nth_int (local.get $arguments) (i32.const 1)) (i32.const 0) (i32.const 0))
  (call $set_authority (local.get $request) (global.get $SOME) (call $nth_bytes (local.get $arguments) (i32.const 2)))
  (call $set_path (local.get $request) (global.get $SOME) (call $nth_bytes (local.get $arguments) (i32.const 3)))
  ;; Each of the four has left whether it failed.
  (if (i32.or (i32.or (i32.or)))
    (then (call $drop_request (local.get $request)) (return (call $none))))
  (call $int (local.get $request)))

;; The address and the size of each argument, in a `bytes` of their own.
(func $list_of_bytes (param $arguments i32) (param $left i32) (result i32)
  (local $list i32) (local $item i32) (local $size i32)
  (if (i32.eqz (local.tee $list (call $PyBytes_FromStringAndSize (i32.const 0) (i32.shl (local.get $left) (i32.const 3)))))
    (then (return (i32.const 0))))
  (loop $each
    (if (local.get $left)
      (then
        (local.set $left (i32.sub (local.get $left) (i32.const 1)))
        (local.tee $item (i32.add (call $PyBytes_AsString (local.get $list)) (i32.shl (local.get $left) (i32.const 3))))
        (local.set $size (call $nth_bytes (local.get $arguments) (local.get $left)))
        (i32.store)
        (i32.store offset=4 (local.get $item) (local.get $size))
        (br $each))))
  (local.get $list))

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

;; The host's tasks share this thread, and run once it polls.
(func $py_flush (param i32 i32 i32) (result i32)
  (call $poll_ring (global.get $current) (i64.const 0))
  (call $none))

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

;; Drops the fields, and gives them as lines, each after its CRLF. An entry is the address and size of a name, and of a value.
(func $take_headers (param $fields i32) (result i32)
  (local $entries i32) (local $end i32) (local $entry i32) (local $size i32) (local $lines i32) (local $to i32)
  (call $field_entries (local.get $fields) (call $scratch))
  (local.set $entry (local.tee $entries (i32.load (call $scratch))))
  (local.set $end (i32.add (local.get $entries) (i32.shl (i32.load offset=4 (call $scratch)) (i32.const 4))))
  (call $drop_fields (local.get $fields))
  (loop $measure
    (if (i32.ne (local.get $entry) (local.get $end))
      (then
        (local.set $size (i32.add (i32.add (local.get $size) (i32.const 4))
          (i32.add (i32.load offset=4 (local.get $entry)) (i32.load offset=12 (local.get $entry)))))
        (local.set $entry (i32.add (local.get $entry) (i32.const 16)))
        (br $measure))))
  (if (local.tee $lines (call $PyBytes_FromStringAndSize (i32.const 0) (local.get $size)))
    (then (local.set $to (call $PyBytes_AsString (local.get $lines)))))
  (local.set $entry (local.get $entries))
  (loop $each
    (if (i32.ne (local.get $entry) (local.get $end))
      (then
        (if (local.get $lines) (then (local.set $to (call $write_line (local.get $to) (local.get $entry)))))
        (call $free (i32.load (local.get $entry)))
        (call $free (i32.load offset=8 (local.get $entry)))
        (local.set $entry (i32.add (local.get $entry) (i32.const 16)))
        (br $each))))
  (call $free (local.get $entries))
  (local.get $lines))

(global $CRLF i32 (i32.const 0x0a0d))
(global $COLON_AND_SPACE i32 (i32.const 0x203a))
(global $CASE_BIT i32 (i32.const 0x20))

;; Spells the name as `str.title` would, and gives the line's end.
(func $write_line (param $to i32) (param $entry i32) (result i32)
  (local $from i32) (local $end i32) (local $byte i32) (local $is_letter i32) (local $is_in_word i32)
  (i32.store16 (local.get $to) (global.get $CRLF))
  (local.set $to (i32.add (local.get $to) (i32.const 2)))
  (local.set $end (i32.add (local.tee $from (i32.load (local.get $entry))) (i32.load offset=4 (local.get $entry))))
  (loop $each
    (if (i32.ne (local.get $from) (local.get $end))
      (then
        (local.set $byte (i32.load8_u (local.get $from)))
        (local.set $is_letter (i32.lt_u (i32.sub (local.get $byte) (i32.const 0x61)) (i32.const 26)))
        (i32.store8 (local.get $to)
          (select (i32.xor (local.get $byte) (global.get $CASE_BIT)) (local.get $byte)
            (i32.gt_u (local.get $is_letter) (local.get $is_in_word))))
        (local.set $is_in_word (local.get $is_letter))
        (local.set $from (i32.add (local.get $from) (i32.const 1)))
        (local.set $to (i32.add (local.get $to) (i32.const 1)))
        (br $each))))
  (i32.store16 (local.get $to) (global.get $COLON_AND_SPACE))
  (memory.copy (local.tee $to (i32.add (local.get $to) (i32.const 2)))
    (i32.load offset=8 (local.get $entry)) (i32.load offset=12 (local.get $entry)))
  (i32.add (local.get $to) (i32.load offset=12 (local.get $entry))))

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
