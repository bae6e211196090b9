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

      (import "wasi:io/error@0.2.0" (instance $errors
        (export "error" (type $error (sub resource)))
        (export "[method]error.to-debug-string" (func (param "self" (borrow $error)) (result string)))))
      (alias export $errors "error" (type $error))

      (import "wasi:io/streams@0.2.0" (instance $streams
        (export "error" (type $cause (eq $error)))
        (type $variant (variant (case "last-operation-failed" (own $cause)) (case "closed")))
        (export "stream-error" (type $stream_error (eq $variant)))
        (export "output-stream" (type $output (sub resource)))
        (export "[method]output-stream.write"
          (func (param "self" (borrow $output)) (param "contents" (list u8)) (result (result (error $stream_error)))))
        (export "pollable" (type $used (eq $pollable)))
        (export "[method]output-stream.check-write"
          (func (param "self" (borrow $output)) (result (result u64 (error $stream_error)))))
        (export "[method]output-stream.subscribe" (func (param "self" (borrow $output)) (result (own $used))))
        (export "input-stream" (type $input (sub resource)))
        (export "[method]input-stream.read"
          (func (param "self" (borrow $input)) (param "len" u64) (result (result (list u8) (error $stream_error)))))
        (export "[method]input-stream.subscribe" (func (param "self" (borrow $input)) (result (own $used))))))
      (alias export $streams "input-stream" (type $input))
      (alias export $streams "output-stream" (type $output))

      ;; Not the version in `wit/`: the linker would then expect all of that here. It checks that the two agree.
      (import "wasi:http/types@0.2.1" (instance $http
        (export "pollable" (type $used_pollable (eq $pollable)))
        (export "input-stream" (type $used_input (eq $input)))
        (export "output-stream" (type $used_output (eq $output)))
        (export "fields" (type $fields (sub resource)))
        (export "outgoing-request" (type $request (sub resource)))
        (export "request-options" (type (sub resource)))
        (export "outgoing-body" (type $upload (sub resource)))
        (export "future-incoming-response" (type $future (sub resource)))
        (export "incoming-response" (type $response (sub resource)))
        (export "incoming-body" (type $download (sub resource)))

        (type $string string)
        (export "field-key" (type $name (eq $string)))
        (type $bytes (list u8))
        (export "field-value" (type $value (eq $bytes)))
        (export "headers" (type $headers (eq $fields)))
        (export "trailers" (type $trailers (eq $fields)))
        (type $u16 u16)
        (export "status-code" (type $status (eq $u16)))
        (type $methods (variant (case "get") (case "head") (case "post") (case "put") (case "delete") (case "connect")
          (case "options") (case "trace") (case "patch") (case "other" string)))
        (export "method" (type $method (eq $methods)))
        (type $schemes (variant (case "HTTP") (case "HTTPS") (case "other" string)))
        (export "scheme" (type $scheme (eq $schemes)))
        (type $header_errors (variant (case "invalid-syntax") (case "forbidden") (case "immutable")))
        (export "header-error" (type $header_error (eq $header_errors)))
        (type $dns_record (record (field "rcode" (option string)) (field "info-code" (option u16))))
        (export "DNS-error-payload" (type $dns (eq $dns_record)))
        (type $alert_record (record (field "alert-id" (option u8)) (field "alert-message" (option string))))
        (export "TLS-alert-received-payload" (type $alert (eq $alert_record)))
        (type $field_record (record (field "field-name" (option string)) (field "field-size" (option u32))))
        (export "field-size-payload" (type $field (eq $field_record)))
        (type $codes (variant
          (case "DNS-timeout") (case "DNS-error" $dns) (case "destination-not-found") (case "destination-unavailable")
          (case "destination-IP-prohibited") (case "destination-IP-unroutable") (case "connection-refused")
          (case "connection-terminated") (case "connection-timeout") (case "connection-read-timeout")
          (case "connection-write-timeout") (case "connection-limit-reached") (case "TLS-protocol-error")
          (case "TLS-certificate-error") (case "TLS-alert-received" $alert) (case "HTTP-request-denied")
          (case "HTTP-request-length-required") (case "HTTP-request-body-size" (option u64))
          (case "HTTP-request-method-invalid") (case "HTTP-request-URI-invalid") (case "HTTP-request-URI-too-long")
          (case "HTTP-request-header-section-size" (option u32)) (case "HTTP-request-header-size" (option $field))
          (case "HTTP-request-trailer-section-size" (option u32)) (case "HTTP-request-trailer-size" $field)
          (case "HTTP-response-incomplete") (case "HTTP-response-header-section-size" (option u32))
          (case "HTTP-response-header-size" $field) (case "HTTP-response-body-size" (option u64))
          (case "HTTP-response-trailer-section-size" (option u32)) (case "HTTP-response-trailer-size" $field)
          (case "HTTP-response-transfer-coding" (option string)) (case "HTTP-response-content-coding" (option string))
          (case "HTTP-response-timeout") (case "HTTP-upgrade-failed") (case "HTTP-protocol-error")
          (case "loop-detected") (case "configuration-error") (case "internal-error" (option string))))
        (export "error-code" (type $code (eq $codes)))

        (export "[static]fields.from-list"
          (func (param "entries" (list (tuple $name $value))) (result (result (own $fields) (error $header_error)))))
        (export "[method]fields.entries" (func (param "self" (borrow $fields)) (result (list (tuple $name $value)))))
        (export "[constructor]outgoing-request" (func (param "headers" (own $headers)) (result (own $request))))
        (export "[method]outgoing-request.set-method"
          (func (param "self" (borrow $request)) (param "method" $method) (result (result))))
        (export "[method]outgoing-request.set-scheme"
          (func (param "self" (borrow $request)) (param "scheme" (option $scheme)) (result (result))))
        (export "[method]outgoing-request.set-authority"
          (func (param "self" (borrow $request)) (param "authority" (option string)) (result (result))))
        (export "[method]outgoing-request.set-path-with-query"
          (func (param "self" (borrow $request)) (param "path-with-query" (option string)) (result (result))))
        (export "[method]outgoing-request.body" (func (param "self" (borrow $request)) (result (result (own $upload)))))
        (export "[method]outgoing-body.write" (func (param "self" (borrow $upload)) (result (result (own $used_output)))))
        (export "[static]outgoing-body.finish"
          (func (param "this" (own $upload)) (param "trailers" (option (own $trailers))) (result (result (error $code)))))
        (export "[method]future-incoming-response.subscribe"
          (func (param "self" (borrow $future)) (result (own $used_pollable))))
        (export "[method]future-incoming-response.get"
          (func (param "self" (borrow $future)) (result (option (result (result (own $response) (error $code)))))))
        (export "[method]incoming-response.status" (func (param "self" (borrow $response)) (result $status)))
        (export "[method]incoming-response.headers" (func (param "self" (borrow $response)) (result (own $headers))))
        (export "[method]incoming-response.consume"
          (func (param "self" (borrow $response)) (result (result (own $download)))))
        (export "[method]incoming-body.stream"
          (func (param "self" (borrow $download)) (result (result (own $used_input)))))))
      (alias export $http "outgoing-request" (type $request))
      (alias export $http "request-options" (type $options))
      (alias export $http "future-incoming-response" (type $future))
      (alias export $http "error-code" (type $code))

      (import "wasi:http/outgoing-handler@0.2.1" (instance
        (export "outgoing-request" (type $used_request (eq $request)))
        (export "request-options" (type $used_options (eq $options)))
        (export "future-incoming-response" (type $used_future (eq $future)))
        (export "error-code" (type $used_code (eq $code)))
        (export "handle"
          (func (param "request" (own $used_request)) (param "options" (option (own $used_options)))
            (result (result (own $used_future) (error $used_code)))))))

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
