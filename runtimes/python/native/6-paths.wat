;; What WASI does not have: `/`, the usual devices, owners and permissions.
;; In a `struct stat` the inode is at offset 8, the links at 16, the mode at 24 and the size at 48.

(global $AT_FDCWD i32 (i32.const -2))
(global $AT_SYMLINK_NOFOLLOW i32 (i32.const 1))
(global $O_CREAT i32 (i32.const 0x1000))
(global $STAT_BYTES i32 (i32.const 144))
(global $KIND_BITS i32 (i32.const 0xf000))
(global $FOLDER i32 (i32.const 0x4000))
(global $LINK i32 (i32.const 0xa000))
;; 0o644, 0o755 and 0o777, and then a character device with 0o666.
(global $FILE_PERMISSIONS i32 (i32.const 0x1a4))
(global $FOLDER_PERMISSIONS i32 (i32.const 0x1ed))
(global $ALL_PERMISSIONS i32 (i32.const 0x1ff))
(global $DEVICE_MODE i32 (i32.const 0x21b6))
;; As in `_executa/stdlib/user.py`.
(global $USER i32 (i32.const 1000))

(global $umask (mut i32) (i32.const 0x12))
;; The permissions that the program chose: a list of the next entry, permissions and an inode.
(global $chosen (mut i32) (i32.const 0))

;; Indexes among `$special_paths`. The standard streams come first, by their descriptors.
(global $NULL_DEVICE i32 (i32.const 3))
(global $ROOT i32 (i32.const 4))

;; The index of a path among those, or -1.
(func $special (param $path i32) (result i32)
  (local $index i32) (local $known i32)
  (local.set $known (call $special_paths))
  (loop $each
    (if (i32.eqz (call $strcmp (local.get $path) (local.get $known))) (then (return (local.get $index))))
    (local.set $known (call $next_text (local.get $known)))
    (br_if $each (i32.le_u (local.tee $index (i32.add (local.get $index) (i32.const 1))) (global.get $ROOT))))
  (i32.const -1))

(func $open (export "replace:open") (param $path i32) (param $flags i32) (param $rest i32) (result i32)
  (local $number i32) (local $permissions i32) (local $is_unusual i32)
  (local.set $number (call $special (local.get $path)))
  (if (i32.lt_u (local.get $number) (global.get $NULL_DEVICE)) (then (return (call $duplicate (local.get $number)))))
  (if (i32.eq (local.get $number) (global.get $NULL_DEVICE)) (then (return (call $open_null))))
  ;; `openat` passes no mode on.
  (if (select (local.get $rest) (i32.const 0) (i32.and (local.get $flags) (global.get $O_CREAT)))
    (then
      (local.set $permissions (call $masked (i32.load (local.get $rest))))
      (if (i32.ne (local.get $permissions) (global.get $FILE_PERMISSIONS))
        (then (local.set $is_unusual (call $stat_path (local.get $path) (call $spare_stat) (i32.const 0)))))))
  (local.set $number (call $open_path (local.get $path) (local.get $flags)))
  (if (i32.and (local.get $is_unusual) (i32.ge_s (local.get $number) (i32.const 0)))
    (then (call $choose_for (local.get $path) (local.get $permissions))))
  (local.get $number))

(func $mkdir (export "replace:mkdir") (param $path i32) (param $permissions i32) (result i32)
  (local $base i32)
  (local.set $base (call $base_of (local.get $path)))
  (if (i32.lt_s (local.get $base) (i32.const 0)) (then (return (i32.const -1))))
  (if (call $mkdir_in (local.get $base) (i32.load (call $relative_path))) (then (return (i32.const -1))))
  (if (i32.ne (local.tee $permissions (call $masked (local.get $permissions))) (global.get $FOLDER_PERMISSIONS))
    (then (call $choose_for (local.get $path) (local.get $permissions))))
  (i32.const 0))

(func $masked (param $permissions i32) (result i32)
  (i32.and (local.get $permissions) (i32.xor (global.get $umask) (global.get $ALL_PERMISSIONS))))

(func $stat (export "replace:stat") (param $path i32) (param $stat i32) (result i32)
  (call $fstatat (global.get $AT_FDCWD) (local.get $path) (local.get $stat) (i32.const 0)))

(func $lstat (export "replace:lstat") (param $path i32) (param $stat i32) (result i32)
  (call $fstatat (global.get $AT_FDCWD) (local.get $path) (local.get $stat) (global.get $AT_SYMLINK_NOFOLLOW)))

(func $fstatat (export "replace:fstatat")
  (param $base i32) (param $path i32) (param $stat i32) (param $flags i32) (result i32)
  (local $index i32)
  (if (i32.le_u (local.tee $index (call $special (local.get $path))) (global.get $ROOT))
    (then
      (return (call $invent (local.get $stat)
        (select (global.get $FOLDER) (global.get $DEVICE_MODE) (i32.eq (local.get $index) (global.get $ROOT)))))))
  (call $complete (local.get $stat)
    (if (result i32)
      (i32.or (i32.eq (local.get $base) (global.get $AT_FDCWD)) (i32.eq (i32.load8_u (local.get $path)) (i32.const 0x2f)))
      (then (call $stat_or_recall (local.get $path) (local.get $stat) (local.get $flags)))
      (else (call $stat_in (local.get $base) (local.get $path) (local.get $stat) (local.get $flags))))))

;; The path within `/.packages` that `$kept_stat` describes.
(global $kept_path (mut i32) (i32.const 0))

;; A `stat` costs the host two hops to another thread. The installed packages never change, so the last
;; answer about them is kept: `requests`, for one, looks for its certificates twice in each request.
(func $stat_or_recall (param $path i32) (param $stat i32) (param $flags i32) (result i32)
  (local $base i32)
  (local.set $base (call $base_of (local.get $path)))
  (if (i32.lt_s (local.get $base) (i32.const 0)) (then (return (i32.const -1))))
  (local.set $path (i32.load (call $relative_path)))
  (if (i32.or (local.get $flags) (call $strcmp (i32.load (call $scratch)) (call $packages_folder)))
    (then (return (call $stat_in (local.get $base) (local.get $path) (local.get $stat) (local.get $flags)))))
  (block $known
    (if (global.get $kept_path) (then (br_if $known (i32.eqz (call $strcmp (local.get $path) (global.get $kept_path))))))
    (if (call $stat_in (local.get $base) (local.get $path) (local.get $stat) (i32.const 0)) (then (return (i32.const -1))))
    (memory.copy (call $kept_stat) (local.get $stat) (global.get $STAT_BYTES))
    (call $free (global.get $kept_path))
    (global.set $kept_path (call $strdup (local.get $path))))
  (memory.copy (local.get $stat) (call $kept_stat) (global.get $STAT_BYTES))
  (i32.const 0))

;; The descriptor of the folder that holds a path, or -1. Its name is then in `$scratch`, and the rest in `$relative_path`.
(func $base_of (param $path i32) (result i32)
  (call $find_base (local.get $path) (call $scratch)
    (call $relative_path) (i32.add (call $relative_path) (i32.const 4)) (i32.const 1)))

(global $ENOENT i32 (i32.const 44))

;; libc takes an empty path for the current folder, in every call.
(func $refuse_empty_path (export "shortcut:__wasilibc_find_relpath_alloc")
  (param $path i32) (param i32 i32 i32 i32) (result i32)
  (if (i32.load8_u (local.get $path)) (then (return (i32.const 0))))
  (i32.store (call $errno) (global.get $ENOENT))
  (i32.const -1))

(func $invent (param $stat i32) (param $mode i32) (result i32)
  (memory.fill (local.get $stat) (i32.const 0) (global.get $STAT_BYTES))
  (i64.store offset=8 (local.get $stat) (i64.extend_i32_u (local.get $mode)))
  (i64.store offset=16 (local.get $stat) (i64.const 1))
  (i32.store offset=24 (local.get $stat) (local.get $mode))
  (call $complete (local.get $stat) (i32.const 0)))

;; Fills in what libc leaves at zero: permissions, user, group and blocks. Passes its failure on.
(func $complete (param $stat i32) (param $failure i32) (result i32)
  (local $kind i32) (local $entry i32)
  (if (local.get $failure) (then (return (local.get $failure))))
  (local.set $kind (i32.and (i32.load offset=24 (local.get $stat)) (global.get $KIND_BITS)))
  (i32.store offset=24 (local.get $stat)
    (i32.or (i32.load offset=24 (local.get $stat))
      (if (result i32) (local.tee $entry (call $choice (i64.load offset=8 (local.get $stat))))
        (then (i32.load offset=4 (local.get $entry)))
        (else
          (select (global.get $FOLDER_PERMISSIONS)
            (select (global.get $ALL_PERMISSIONS) (global.get $FILE_PERMISSIONS) (i32.eq (local.get $kind) (global.get $LINK)))
            (i32.eq (local.get $kind) (global.get $FOLDER)))))))
  (i32.store offset=28 (local.get $stat) (global.get $USER))
  (i32.store offset=32 (local.get $stat) (global.get $USER))
  (i32.store offset=56 (local.get $stat) (i32.const 4096))
  (i64.store offset=64 (local.get $stat)
    (i64.div_u (i64.add (i64.load offset=48 (local.get $stat)) (i64.const 511)) (i64.const 512)))
  (i32.const 0))

;; The entry of an inode, or 0. An entry of inode 0 is free.
(func $choice (param $inode i64) (result i32)
  (local $entry i32)
  (local.set $entry (global.get $chosen))
  (loop $each
    (if (local.get $entry)
      (then
        (if (i64.eq (i64.load offset=8 (local.get $entry)) (local.get $inode)) (then (return (local.get $entry))))
        (local.set $entry (i32.load (local.get $entry)))
        (br $each))))
  (i32.const 0))

(func $choose (param $inode i64) (param $permissions i32)
  (local $entry i32)
  (block $found
    (br_if $found (local.tee $entry (call $choice (local.get $inode))))
    (br_if $found (local.tee $entry (call $choice (i64.const 0))))
    (if (i32.eqz (local.tee $entry (call $malloc (i32.const 16)))) (then (return)))
    (i32.store (local.get $entry) (global.get $chosen))
    (global.set $chosen (local.get $entry)))
  (i32.store offset=4 (local.get $entry) (local.get $permissions))
  (i64.store offset=8 (local.get $entry) (local.get $inode)))

(func $choose_for (param $path i32) (param $permissions i32)
  (if (i32.eqz (call $stat_path (local.get $path) (call $spare_stat) (i32.const 0)))
    (then (call $choose (i64.load offset=8 (call $spare_stat)) (local.get $permissions)))))

;; The inode of a file that loses its last name goes to the next new file.
(func $forget (param $base i32) (param $path i32)
  (local $entry i32)
  (if (i32.eqz (global.get $chosen)) (then (return)))
  (if (call $stat_in (local.get $base) (local.get $path) (call $spare_stat) (global.get $AT_SYMLINK_NOFOLLOW))
    (then (return)))
  (if (i32.and
        (i64.gt_u (i64.load offset=16 (call $spare_stat)) (i64.const 1))
        (i32.ne (i32.load offset=24 (call $spare_stat)) (global.get $FOLDER)))
    (then (return)))
  (if (local.tee $entry (call $choice (i64.load offset=8 (call $spare_stat))))
    (then (i64.store offset=8 (local.get $entry) (i64.const 0)))))

(func $before_unlink (export "before:__wasilibc_nocwd___wasilibc_unlinkat")
  (param $base i32) (param $path i32) (result i32)
  (call $forget (local.get $base) (local.get $path))
  (i32.const 0))

(func $before_rmdir (export "before:__wasilibc_nocwd___wasilibc_rmdirat")
  (param $base i32) (param $path i32) (result i32)
  (call $forget (local.get $base) (local.get $path))
  (i32.const 0))

(func $before_rename (export "before:__wasilibc_nocwd_renameat")
  (param i32 i32) (param $base i32) (param $path i32) (result i32)
  (call $forget (local.get $base) (local.get $path))
  (i32.const 0))

(func $py_set_permissions (param i32) (param $arguments i32) (param i32) (result i32)
  (call $choose
    (call $PyLong_AsUnsignedLongLongMask (i32.load (local.get $arguments)))
    (call $int_argument (i32.add (local.get $arguments) (i32.const 4))))
  (call $none))

(func $py_umask (param i32) (param $arguments i32) (param i32) (result i32)
  (call $PyLong_FromLongLong (i64.extend_i32_u (global.get $umask)))
  (global.set $umask (call $int_argument (local.get $arguments))))
