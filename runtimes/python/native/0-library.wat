;; `_executa_native`, a position-independent library that componentize-py links with CPython.
;; The files of this folder are one module, in the order of their names. It is written as text
;; so that building a tool needs no C compiler.

(@dylink.0
  (mem-info (memory 3072 4) (table 90 0))
  (needed "libc.so" "libpython3.14.so"))

(import "env" "memory" (memory 0))
(import "env" "__indirect_function_table" (table 0 funcref))
(import "env" "__stack_pointer" (global $stack_pointer (mut i32)))
(import "env" "__memory_base" (global $memory_base i32))
(import "env" "__table_base" (global $table_base i32))
(import "GOT.mem" "__stack_high" (global $main_stack_top (mut i32)))
(import "GOT.mem" "PyExc_ValueError" (global $PyExc_ValueError (mut i32)))

(import "env" "calloc" (func $calloc (param i32 i32) (result i32)))
(import "env" "malloc" (func $malloc (param i32) (result i32)))
(import "env" "realloc" (func $realloc (param i32 i32) (result i32)))
(import "env" "free" (func $free (param i32)))
(import "env" "strlen" (func $strlen (param i32) (result i32)))
(import "env" "strdup" (func $strdup (param i32) (result i32)))
(import "env" "strcmp" (func $strcmp (param i32 i32) (result i32)))
(import "env" "__errno_location" (func $errno (result i32)))
(import "env" "getentropy" (func $getentropy (param i32 i32) (result i32)))
(import "env" "fcntl" (func $fcntl (param i32 i32 i32) (result i32)))
(import "env" "__wasilibc_find_relpath_alloc" (func $find_base (param i32 i32 i32 i32 i32) (result i32)))
(import "env" "__wasilibc_nocwd_mkdirat_nomode" (func $mkdir_in (param i32 i32) (result i32)))
(import "env" "__wasilibc_open_nomode" (func $open_path (param i32 i32) (result i32)))
(import "env" "__wasilibc_stat" (func $stat_path (param i32 i32 i32) (result i32)))
(import "env" "__wasilibc_nocwd_fstatat" (func $stat_in (param i32 i32 i32 i32) (result i32)))
(import "env" "descriptor_table_get_ref" (func $descriptor (param i32) (result i32)))
(import "env" "descriptor_table_insert" (func $insert_descriptor (param i32) (result i32)))
(import "env" "write" (func $write (param i32 i32 i32) (result i32)))
(import "env" "read" (func $read (param i32 i32 i32) (result i32)))
(import "env" "pread" (func $pread (param i32 i32 i32 i64) (result i32)))
(import "env" "putenv" (func $putenv (param i32) (result i32)))
(import "env" "_exit" (func $exit (param i32)))
(import "env" "pthread_self" (func $libc_self (result i32)))
(import "env" "pthread_getspecific" (func $libc_getspecific (param i32) (result i32)))
(import "env" "pthread_mutex_lock" (func $lock (param i32) (result i32)))
(import "env" "pthread_mutex_unlock" (func $unlock (param i32) (result i32)))

(import "env" "PyModule_Create2" (func $PyModule_Create2 (param i32 i32) (result i32)))
(import "env" "PyLong_AsLongLong" (func $PyLong_AsLongLong (param i32) (result i64)))
(import "env" "PyLong_AsUnsignedLongLongMask" (func $PyLong_AsUnsignedLongLongMask (param i32) (result i64)))
(import "env" "PyLong_FromLongLong" (func $PyLong_FromLongLong (param i64) (result i32)))
(import "env" "PyBytes_AsString" (func $PyBytes_AsString (param i32) (result i32)))
(import "env" "PyBytes_FromStringAndSize" (func $PyBytes_FromStringAndSize (param i32 i32) (result i32)))
(import "env" "PyBytes_Size" (func $PyBytes_Size (param i32) (result i32)))
(import "env" "PyMemoryView_FromMemory" (func $PyMemoryView_FromMemory (param i32 i32 i32) (result i32)))
(import "env" "PyObject_CallFunction" (func $PyObject_CallFunction (param i32 i32 i32) (result i32)))
(import "env" "Py_BuildValue" (func $Py_BuildValue (param i32 i32) (result i32)))
(import "env" "PyErr_SetObject" (func $PyErr_SetObject (param i32 i32)))
(import "env" "PyErr_Clear" (func $PyErr_Clear))
(import "env" "Py_GetConstant" (func $Py_GetConstant (param i32) (result i32)))
(import "env" "Py_NewRef" (func $Py_NewRef (param i32) (result i32)))
(import "env" "Py_DecRef" (func $Py_DecRef (param i32)))
(import "env" "PyEval_SaveThread" (func $PyEval_SaveThread (result i32)))
(import "env" "PyEval_RestoreThread" (func $PyEval_RestoreThread (param i32)))
(import "env" "PyGILState_Ensure" (func $PyGILState_Ensure (result i32)))
(import "env" "PyGILState_Release" (func $PyGILState_Release (param i32)))
(import "env" "PyThreadState_Get" (func $PyThreadState_Get (result i32)))
(import "env" "_Py_InitializeRecursionLimits" (func $_Py_InitializeRecursionLimits (param i32)))

(import "wasi:io/poll@0.2.0" "poll" (func $poll (param i32 i32 i32)))
(import "wasi:io/poll@0.2.0" "[method]pollable.ready" (func $is_ready (param i32) (result i32)))
(import "wasi:io/poll@0.2.0" "[resource-drop]pollable" (func $drop_pollable (param i32)))
(import "wasi:io/streams@0.2.0" "[method]input-stream.subscribe" (func $subscribe (param i32) (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write_stream (param i32 i32 i32 i32)))
(import "wasi:io/streams@0.2.0" "[method]input-stream.read" (func $read_stream (param i32 i64 i32)))
(import "wasi:io/streams@0.2.0" "[resource-drop]input-stream" (func $drop_input (param i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.check-write" (func $check_write (param i32 i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.subscribe" (func $subscribe_output (param i32) (result i32)))
(import "wasi:io/streams@0.2.0" "[resource-drop]output-stream" (func $drop_output (param i32)))
(import "wasi:io/error@0.2.0" "[method]error.to-debug-string" (func $describe_error (param i32 i32)))
(import "wasi:io/error@0.2.0" "[resource-drop]error" (func $drop_error (param i32)))
(import "wasi:cli/stdin@0.2.0" "get-stdin" (func $get_stdin (result i32)))
(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $now (result i64)))
(import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-instant" (func $timer (param i64) (result i32)))
(import "wasi:clocks/wall-clock@0.2.0" "now" (func $wall_clock (param i32)))

(import "wasi:http/outgoing-handler@0.2.1" "handle" (func $send_request (param i32 i32 i32 i32)))
(import "wasi:http/types@0.2.1" "[static]fields.from-list" (func $new_fields (param i32 i32 i32)))
(import "wasi:http/types@0.2.1" "[method]fields.entries" (func $field_entries (param i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]fields" (func $drop_fields (param i32)))
(import "wasi:http/types@0.2.1" "[constructor]outgoing-request" (func $new_request (param i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-request.set-method"
  (func $set_method (param i32 i32 i32 i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-request.set-scheme"
  (func $set_scheme (param i32 i32 i32 i32 i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-request.set-authority"
  (func $set_authority (param i32 i32 i32 i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-request.set-path-with-query"
  (func $set_path (param i32 i32 i32 i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-request.body" (func $request_body (param i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]outgoing-request" (func $drop_request (param i32)))
(import "wasi:http/types@0.2.1" "[method]outgoing-body.write" (func $upload_stream (param i32 i32)))
(import "wasi:http/types@0.2.1" "[static]outgoing-body.finish" (func $finish_upload (param i32 i32 i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]outgoing-body" (func $drop_upload (param i32)))
(import "wasi:http/types@0.2.1" "[method]future-incoming-response.subscribe"
  (func $subscribe_future (param i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]future-incoming-response.get" (func $future_get (param i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]future-incoming-response" (func $drop_future (param i32)))
(import "wasi:http/types@0.2.1" "[method]incoming-response.status" (func $response_status (param i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]incoming-response.headers" (func $response_headers (param i32) (result i32)))
(import "wasi:http/types@0.2.1" "[method]incoming-response.consume" (func $response_body (param i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]incoming-response" (func $drop_response (param i32)))
(import "wasi:http/types@0.2.1" "[method]incoming-body.stream" (func $download_stream (param i32 i32)))
(import "wasi:http/types@0.2.1" "[resource-drop]incoming-body" (func $drop_download (param i32)))

;; The functions that are called through the table: first those that C reaches through tables of
;; its own, by their index here; then the module's, in the order of their names below; and then
;; the hooks that `build` may be unable to copy.
(global $CALLBACKS i32 (i32.const 14))
(elem (global.get $table_base) func
  $file_reader $file_seek $file_stat $keep_data $null_stat $null_read $null_write $null_seek
  $database_close $database_lock $database_unlock $database_is_reserved $database_randomness $file_writer
  $py_new_request $py_open_upload $py_check_write $py_write_stream $py_close_upload
  $py_send_request $py_flush $py_take_response $py_read_stream $py_close_response
  $py_wait $py_notify $py_stdin_pollable $py_is_ready $py_memory $py_on_local_time $py_limit_recursion
  $py_can_start_threads $py_keep_small_blocks
  $py_repair_files $py_duplicate $py_exchange $py_status_flags $py_set_permissions $py_umask
  $py_repair_sqlite $py_sha2_block $py_pbkdf2_rounds $py_scrypt_mix
  $pthread_create $pthread_self $pthread_detach $pthread_join $pthread_getspecific $pthread_setspecific
  $pthread_cond_signal $pthread_cond_wait $pthread_cond_timedwait
  $pthread_getattr_np $pthread_attr_getguardsize $pthread_attr_getstack
  $sched_yield $clock_nanosleep $before_read $localtime_r $mktime
  $open $mkdir $stat $lstat $fstatat $before_close $before_unlink $before_rmdir $before_rename $refuse_empty_path
  $write_whole $read_whole $pread_whole)

;; The library's memory: these texts, each ended by a NUL, and then the places below.
(data (global.get $memory_base)
  "Lk\00iNN\00is#\00iii\00"
  "PYTHONHASHSEED=0\00"
  "executa-wasm: deadlock: every thread waits for another, with no timeout\n\00"
  "/dev/stdin\00/dev/stdout\00/dev/stderr\00/dev/null\00/\00"
  ".packages\00"
  "_executa_native\00"
  "new_request\00open_upload\00check_write\00write_stream\00close_upload\00"
  "send_request\00flush\00take_response\00read_stream\00close_response\00"
  "wait\00notify\00stdin_pollable\00is_ready\00memory\00on_local_time\00limit_recursion\00can_start_threads\00"
  "keep_small_blocks\00"
  "repair_files\00duplicate\00exchange\00status_flags\00set_permissions\00umask\00"
  "repair_sqlite\00sha2_block\00pbkdf2_rounds\00scrypt_mix\00\00")

;; The formats for `Py_BuildValue` among them.
(global $RESPONSE_FORMAT i32 (i32.const 3))
(global $ERROR_FORMAT i32 (i32.const 7))
(global $HANDLES_FORMAT i32 (i32.const 11))
(func $format (param $offset i32) (result i32) (i32.add (global.get $memory_base) (local.get $offset)))

(func $next_text (param $text i32) (result i32)
  (i32.add (i32.add (local.get $text) (call $strlen (local.get $text))) (i32.const 1)))
(func $hash_seed (result i32) (call $next_text (call $format (global.get $HANDLES_FORMAT))))
(func $deadlock_message (result i32) (call $next_text (call $hash_seed)))
(func $special_paths (result i32) (call $next_text (call $deadlock_message)))
(func $packages_folder (result i32)
  (call $next_text (call $next_text (call $next_text (call $next_text (call $next_text (call $special_paths)))))))
(func $module_name (result i32) (call $next_text (call $packages_folder)))

(func $spare_stat (result i32) (i32.add (global.get $memory_base) (i32.const 704)))
;; Stands before the first SQLite file that holds a lock, and has only the link to it.
(func $holders (result i32) (i32.add (global.get $memory_base) (i32.const 864)))
;; A path within its base folder: a buffer that libc grows, and its size.
(func $relative_path (result i32) (i32.add (global.get $memory_base) (i32.const 880)))
(func $stdin_pollable_cell (result i32) (i32.add (global.get $memory_base) (i32.const 888)))
;; Arguments and results of calls that are over before any other thread runs.
(func $scratch (result i32) (i32.add (global.get $memory_base) (i32.const 896)))
(func $main_thread (result i32) (i32.add (global.get $memory_base) (i32.const 1024)))
(func $module_definition (result i32) (i32.add (global.get $memory_base) (i32.const 1664)))
(func $kept_stat (result i32) (i32.add (global.get $memory_base) (i32.const 1792)))
(func $method_definitions (result i32) (i32.add (global.get $memory_base) (i32.const 2048)))
;; An offset, since a hook that is copied cannot call a function of this library.
(global $KEPT_BLOCKS i32 (i32.const 2560))

;; Runs before CPython starts. The snapshot is full of hashes, so it keeps one seed for good: this
;; makes it the same in every build.
(func (export "_initialize")
  (drop (call $putenv (call $hash_seed))))

(global $last_given (mut i32) (i32.const 0))
(global $last_given_bytes (mut i32) (i32.const 0))

;; Holds each list and text that the host gives. There is no way to tell it that memory has run out.
(func (export "cabi_realloc") (param $old i32) (param i32 i32) (param $size i32) (result i32)
  (global.set $last_given (call $realloc (local.get $old) (local.get $size)))
  (global.set $last_given_bytes (local.get $size))
  (if (i32.eqz (global.get $last_given)) (then (unreachable)))
  (global.get $last_given))
