;; The types of what `native/` imports from WASI: a WIT world, in the encoding that the linker
;; expects in a library's `component-type` section.
(component
  (type $package (component
    (export "executa:native/native" (component
      (import "wasi:io/poll@0.2.0" (instance $poll
        (export "pollable" (type $pollable (sub resource)))
        (export "[method]pollable.ready" (func (param "self" (borrow $pollable)) (result bool)))
        (export "poll" (func (param "in" (list (borrow $pollable))) (result (list u32))))))
      (alias export $poll "pollable" (type $pollable))

      (import "wasi:io/error@0.2.0" (instance $errors (export "error" (type (sub resource)))))
      (alias export $errors "error" (type $error))

      (import "wasi:io/streams@0.2.0" (instance $streams
        (export "error" (type $cause (eq $error)))
        (type $variant (variant (case "last-operation-failed" (own $cause)) (case "closed")))
        (export "stream-error" (type $stream_error (eq $variant)))
        (export "output-stream" (type $output (sub resource)))
        (export "[method]output-stream.write"
          (func (param "self" (borrow $output)) (param "contents" (list u8)) (result (result (error $stream_error)))))
        (export "pollable" (type $used (eq $pollable)))
        (export "input-stream" (type $input (sub resource)))
        (export "[method]input-stream.subscribe" (func (param "self" (borrow $input)) (result (own $used))))))
      (alias export $streams "input-stream" (type $input))

      ;; Not the version in `wit/`: the linker would then expect all of that here.
      (import "wasi:http/types@0.2.1" (instance
        (type $string string)
        (export "field-key" (type $name (eq $string)))
        (type $bytes (list u8))
        (export "field-value" (type $value (eq $bytes)))
        (export "fields" (type $fields (sub resource)))
        (type $variant (variant (case "invalid-syntax") (case "forbidden") (case "immutable")))
        (export "header-error" (type $header_error (eq $variant)))
        (export "[method]fields.append"
          (func (param "self" (borrow $fields)) (param "name" $name) (param "value" $value)
            (result (result (error $header_error)))))))

      (import "wasi:cli/stdin@0.2.0" (instance
        (export "input-stream" (type $used (eq $input)))
        (export "get-stdin" (func (result (own $used))))))

      (import "wasi:clocks/monotonic-clock@0.2.0" (instance
        (export "pollable" (type $used (eq $pollable)))
        (type $u64 u64)
        (export "instant" (type $instant (eq $u64)))
        (export "now" (func (result $instant)))
        (export "subscribe-instant" (func (param "when" $instant) (result (own $used))))))

      (import "wasi:clocks/wall-clock@0.2.0" (instance
        (type $record (record (field "seconds" u64) (field "nanoseconds" u32)))
        (export "datetime" (type $datetime (eq $record)))
        (export "now" (func (result $datetime)))))))))
  (export "native" (type $package))
  ;; Version 4 of the encoding, with UTF-8 strings.
  (@custom "wit-component-encoding" "\04\00"))
