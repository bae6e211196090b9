// wasi:filesystem, as the canonical ABI lays it out.
#pragma once

#include "runtime.h"

typedef int32_t Handle;

#define RESULT(Value) struct { bool has_failed; union { Value value; uint8_t code; }; }
#define OPTION(Value) struct { bool is_some; Value value; }

typedef struct { uint64_t seconds; uint32_t nanoseconds; } Time;
typedef struct { uint8_t type; uint64_t links, size; OPTION(Time) times[3]; } Stat;
typedef struct { uint8_t type; List name; } Entry;
typedef struct { List bytes; bool is_at_end; } Piece;
typedef struct { uint64_t lower, upper; } Hash;
typedef struct { Handle base; List path; } Mount;
typedef struct { bool is_closed; Handle error; } StreamError;

typedef RESULT(uint8_t) Outcome;
typedef RESULT(Handle) HandleResult;
typedef RESULT(uint64_t) CountResult;
typedef RESULT(List) TextResult;
typedef RESULT(Stat) StatResult;
typedef RESULT(Piece) PieceResult;
typedef RESULT(Hash) HashResult;
typedef RESULT(OPTION(Entry)) EntryResult;
typedef OPTION(List) OptionalText;
typedef OPTION(uint8_t) OptionalCode;
typedef struct { bool has_failed; union { uint64_t bytes; StreamError failure; }; } RoomResult;
typedef struct { bool has_failed; StreamError failure; } WriteResult;

enum { OPEN_DIRECTORY = 2, FOR_READING = 1, MUTATE_DIRECTORY = 32, GIVEN_TIME = 2 };

#define DESCRIPTOR(name) WASI("filesystem/types", "[method]descriptor." name) void
#define TEXT const char *, size_t
#define NEW_TIME int, uint64_t, uint32_t

WASI("cli/environment", "initial-cwd") void wasi_initial_cwd(OptionalText *);
WASI("filesystem/preopens", "get-directories") void wasi_mounts(List *);
DESCRIPTOR("get-flags") wasi_flags(Handle, Outcome *);
DESCRIPTOR("read") wasi_read_at(Handle, uint64_t length, uint64_t position, PieceResult *);
DESCRIPTOR("write") wasi_write_at(Handle, const uint8_t *, size_t, uint64_t position, CountResult *);
DESCRIPTOR("append-via-stream") wasi_appender(Handle, HandleResult *);
DESCRIPTOR("set-size") wasi_set_size(Handle, uint64_t, Outcome *);
DESCRIPTOR("sync") wasi_sync(Handle, Outcome *);
DESCRIPTOR("stat") wasi_stat(Handle, StatResult *);
DESCRIPTOR("metadata-hash") wasi_hash(Handle, HashResult *);
DESCRIPTOR("set-times") wasi_set_times(Handle, NEW_TIME, NEW_TIME, Outcome *);
DESCRIPTOR("read-directory") wasi_entries(Handle, HandleResult *);
DESCRIPTOR("open-at") wasi_open_at(Handle, int follow, TEXT, int how, int access, HandleResult *);
DESCRIPTOR("stat-at") wasi_stat_at(Handle, int follow, TEXT, StatResult *);
DESCRIPTOR("metadata-hash-at") wasi_hash_at(Handle, int follow, TEXT, HashResult *);
DESCRIPTOR("set-times-at") wasi_set_times_at(Handle, int follow, TEXT, NEW_TIME, NEW_TIME, Outcome *);
DESCRIPTOR("create-directory-at") wasi_make_folder(Handle, TEXT, Outcome *);
DESCRIPTOR("remove-directory-at") wasi_remove_folder(Handle, TEXT, Outcome *);
DESCRIPTOR("unlink-file-at") wasi_unlink(Handle, TEXT, Outcome *);
DESCRIPTOR("rename-at") wasi_rename(Handle, TEXT, Handle, TEXT, Outcome *);
DESCRIPTOR("link-at") wasi_link(Handle, int follow, TEXT, Handle, TEXT, Outcome *);
DESCRIPTOR("symlink-at") wasi_symlink(Handle, TEXT, TEXT, Outcome *);
DESCRIPTOR("readlink-at") wasi_read_link(Handle, TEXT, TextResult *);
WASI("filesystem/types", "[resource-drop]descriptor") void wasi_close(Handle);
WASI("filesystem/types", "[method]directory-entry-stream.read-directory-entry") void wasi_next_entry(Handle, EntryResult *);
WASI("filesystem/types", "[resource-drop]directory-entry-stream") void wasi_drop_entries(Handle);
WASI("filesystem/types", "filesystem-error-code") void wasi_file_error_code(Handle, OptionalCode *);

// For appending, which only a stream can do.
WASI("io/error", "[resource-drop]error") void wasi_drop_error(Handle);
WASI("io/poll", "[method]pollable.block") void wasi_block(Handle);
WASI("io/poll", "[resource-drop]pollable") void wasi_drop_pollable(Handle);
WASI("io/streams", "[method]output-stream.check-write") void wasi_check_write(Handle, RoomResult *);
WASI("io/streams", "[method]output-stream.write") void wasi_write(Handle, const void *, size_t, WriteResult *);
WASI("io/streams", "[method]output-stream.subscribe") Handle wasi_subscribe_output(Handle);
WASI("io/streams", "[resource-drop]output-stream") void wasi_drop_output(Handle);
