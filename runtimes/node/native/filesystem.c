// Files and folders. src/native/filesystem.ts says what each function takes and gives.

#include "filesystem.h"

// Linux's numbers for WASI's `error-code` and `descriptor-type`.
static const uint8_t ERRNO[] = {13, 11, 114, 9,  16, 35, 122, 17, 27,  84, 115, 4, 22, 5, 21, 40, 31, 90, 36,
                                19, 2,  37,  12, 28, 20, 39,  131, 95, 25, 6,   75, 1, 32, 30, 29, 26, 18};
static const uint16_t KIND[] = {0, 0060000, 0020000, 0040000, 0010000, 0120000, 0100000, 0140000};
enum { ILLEGAL_BYTES = 9, IO_FAILURE = 13, NO_ENTRY = 20 };

// The host holds a copy of what one call writes.
enum { MAX_WRITE_BYTES = 1 << 20 };
// What a JavaScript number holds exactly.
static const uint64_t INODE_MASK = (1ull << 53) - 1;

static JSValue failure(JSContext *ctx, uint8_t code) { return JS_NewInt32(ctx, -ERRNO[code]); }
static JSValue status(JSContext *ctx, Outcome outcome) {
  return outcome.has_failed ? failure(ctx, outcome.code) : JS_NewInt32(ctx, 0);
}
static uint64_t offset_of(JSContext *ctx, JSValue value) { return (uint64_t)double_of(ctx, value); }

typedef struct {
  JSContext *ctx;
  char *text;
  size_t length;
} Path;

static void free_path(Path *path) {
  if (path->text) JS_FreeCString(path->ctx, path->text);
}

// The host would trap on a lone surrogate. Only the engine's fresh copy of a string can have one.
static Path path_of(JSContext *ctx, JSValue value) {
  Path path = {ctx, NULL, 0};
  if (JS_IsUndefined(value)) return path;
  path.text = (char *)JS_ToCStringLen2(ctx, &path.length, value, false);
  for (size_t i = 0; i < path.length; i++) {
    if ((uint8_t)path.text[i] == 0xed && (uint8_t)path.text[i + 1] >= 0xa0) memcpy(path.text + i, "\xef\xbf\xbd", 3);
  }
  return path;
}

#define PATH(name, index) [[gnu::cleanup(free_path)]] Path name = path_of(ctx, argv[index])
#define SPREAD(path) path.text, path.length
#define INT(index) int_of(ctx, argv[index])
#define BYTES(index) size_t length; uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[index]); if (!bytes) return JS_EXCEPTION

FUNCTION(mounts) {
  List list;
  wasi_mounts(&list);
  JSValue found = JS_NewArray(ctx);
  for (uint32_t i = 0; i < list.length; i++) {
    Mount mount = ((Mount *)list.items)[i];
    JS_SetPropertyUint32(ctx, found, 2 * i, JS_NewInt32(ctx, mount.base));
    JS_SetPropertyUint32(ctx, found, 2 * i + 1, take_string(ctx, mount.path));
  }
  release_list(list);
  return found;
}

FUNCTION(initial_folder) {
  OptionalText folder;
  wasi_initial_cwd(&folder);
  return folder.is_some ? take_string(ctx, folder.value) : JS_UNDEFINED;
}

FUNCTION(is_writable) {
  Outcome flags;
  wasi_flags(INT(0), &flags);
  return JS_NewBool(ctx, !flags.has_failed && flags.value & MUTATE_DIRECTORY);
}

FUNCTION(open_at) {
  PATH(path, 1);
  HandleResult opened;
  wasi_open_at(INT(0), INT(2), SPREAD(path), INT(3), INT(4), &opened);
  return opened.has_failed ? failure(ctx, opened.code) : JS_NewInt32(ctx, opened.value);
}

FUNCTION(close_handle) { return wasi_close(INT(0)), JS_UNDEFINED; }

FUNCTION(read_at) {
  BYTES(1);
  size_t count = 0;
  for (PieceResult piece = {}; count < length && !piece.value.is_at_end; count += piece.value.bytes.length) {
    wasi_read_at(INT(0), length - count, offset_of(ctx, argv[2]) + count, &piece);
    if (piece.has_failed) return failure(ctx, piece.code);
    memcpy(bytes + count, piece.value.bytes.items, piece.value.bytes.length);
    release_list(piece.value.bytes);
  }
  return JS_NewNumber(ctx, count);
}

FUNCTION(write_at) {
  BYTES(1);
  CountResult written;
  for (size_t count = 0; count < length; count += (size_t)written.value) {
    size_t piece = length - count < MAX_WRITE_BYTES ? length - count : MAX_WRITE_BYTES;
    wasi_write_at(INT(0), bytes + count, piece, offset_of(ctx, argv[2]) + count, &written);
    if (written.has_failed) return failure(ctx, written.code);
  }
  return JS_NewInt32(ctx, 0);
}

static uint8_t take_code(StreamError error) {
  if (error.is_closed) return IO_FAILURE;
  OptionalCode code;
  wasi_file_error_code(error.error, &code);
  wasi_drop_error(error.error);
  return code.is_some ? code.value : IO_FAILURE;
}

// A stream has room again once its last write is in the file.
static Outcome write_through(Handle stream, Handle pollable, const uint8_t *bytes, size_t length) {
  for (;;) {
    RoomResult room;
    wasi_check_write(stream, &room);
    if (room.has_failed) return (Outcome){true, {take_code(room.failure)}};
    if (room.bytes && !length) return (Outcome){};
    size_t piece = room.bytes < length ? (size_t)room.bytes : length;
    WriteResult written = {};
    if (piece) wasi_write(stream, bytes, piece, &written);
    if (written.has_failed) return (Outcome){true, {take_code(written.failure)}};
    bytes += piece;
    length -= piece;
    wasi_block(pollable);
  }
}

FUNCTION(append) {
  BYTES(1);
  HandleResult stream;
  wasi_appender(INT(0), &stream);
  if (stream.has_failed) return failure(ctx, stream.code);
  Handle pollable = wasi_subscribe_output(stream.value);
  Outcome outcome = write_through(stream.value, pollable, bytes, length);
  wasi_drop_pollable(pollable);
  wasi_drop_output(stream.value);
  return status(ctx, outcome);
}

FUNCTION(stat_at) {
  PATH(path, 1);
  StatResult stat;
  if (path.text) wasi_stat_at(INT(0), INT(2), SPREAD(path), &stat);
  else wasi_stat(INT(0), &stat);
  if (stat.has_failed) return failure(ctx, stat.code);
  JS_SetPropertyUint32(ctx, argv[3], 0, JS_NewNumber(ctx, (double)stat.value.links));
  JS_SetPropertyUint32(ctx, argv[3], 1, JS_NewNumber(ctx, (double)stat.value.size));
  for (uint32_t i = 0; i < 3; i++) {
    Time time = stat.value.times[i].is_some ? stat.value.times[i].value : (Time){};
    JS_SetPropertyUint32(ctx, argv[3], 2 + 2 * i, JS_NewNumber(ctx, (double)time.seconds));
    JS_SetPropertyUint32(ctx, argv[3], 3 + 2 * i, JS_NewNumber(ctx, time.nanoseconds));
  }
  return JS_NewInt32(ctx, KIND[stat.value.type]);
}

FUNCTION(identify) {
  PATH(path, 1);
  HashResult hash;
  if (path.text) wasi_hash_at(INT(0), INT(2), SPREAD(path), &hash);
  else wasi_hash(INT(0), &hash);
  return hash.has_failed ? failure(ctx, hash.code) : JS_NewNumber(ctx, (double)(hash.value.lower & INODE_MASK));
}

// In whole microseconds, as Node sets them.
static uint32_t nanoseconds_of(double seconds) { return (uint32_t)((seconds - __builtin_floor(seconds)) * 1e9) / 1000 * 1000; }
#define TIME(index) GIVEN_TIME, offset_of(ctx, argv[index]), nanoseconds_of(double_of(ctx, argv[index]))

FUNCTION(set_times) {
  PATH(path, 1);
  Outcome outcome;
  if (path.text) wasi_set_times_at(INT(0), INT(2), SPREAD(path), TIME(3), TIME(4), &outcome);
  else wasi_set_times(INT(0), TIME(3), TIME(4), &outcome);
  return status(ctx, outcome);
}

// Leaves out an entry that was removed meanwhile, and one whose name is not UTF-8.
static JSValue collect(JSContext *ctx, Handle entries) {
  JSValue found = JS_NewArray(ctx);
  for (uint32_t count = 0;;) {
    EntryResult next;
    wasi_next_entry(entries, &next);
    if (next.has_failed && (next.code == NO_ENTRY || next.code == ILLEGAL_BYTES)) continue;
    if (next.has_failed) return JS_FreeValue(ctx, found), failure(ctx, next.code);
    if (!next.value.is_some) return found;
    JS_SetPropertyUint32(ctx, found, count++, take_string(ctx, next.value.value.name));
    JS_SetPropertyUint32(ctx, found, count++, JS_NewInt32(ctx, KIND[next.value.value.type]));
  }
}

FUNCTION(list_at) {
  PATH(path, 1);
  HandleResult folder, entries;
  wasi_open_at(INT(0), true, SPREAD(path), OPEN_DIRECTORY, FOR_READING, &folder);
  if (folder.has_failed) return failure(ctx, folder.code);
  wasi_entries(folder.value, &entries);
  JSValue found = entries.has_failed ? failure(ctx, entries.code) : collect(ctx, entries.value);
  if (!entries.has_failed) wasi_drop_entries(entries.value);
  wasi_close(folder.value);
  return found;
}

FUNCTION(read_link) {
  PATH(path, 1);
  TextResult target;
  wasi_read_link(INT(0), SPREAD(path), &target);
  return target.has_failed ? failure(ctx, target.code) : take_string(ctx, target.value);
}

// Ends a function with a call that gives only success or an error.
#define FINISH(function, ...) Outcome outcome; function(__VA_ARGS__, &outcome); return status(ctx, outcome)

FUNCTION(resize) { FINISH(wasi_set_size, INT(0), offset_of(ctx, argv[1])); }
FUNCTION(sync_handle) { FINISH(wasi_sync, INT(0)); }
FUNCTION(make_folder) { PATH(path, 1); FINISH(wasi_make_folder, INT(0), SPREAD(path)); }
FUNCTION(remove_folder) { PATH(path, 1); FINISH(wasi_remove_folder, INT(0), SPREAD(path)); }
FUNCTION(unlink_at) { PATH(path, 1); FINISH(wasi_unlink, INT(0), SPREAD(path)); }
FUNCTION(rename_at) { PATH(from, 1); PATH(to, 3); FINISH(wasi_rename, INT(0), SPREAD(from), INT(2), SPREAD(to)); }
FUNCTION(link_at) { PATH(from, 1); PATH(to, 3); FINISH(wasi_link, INT(0), false, SPREAD(from), INT(2), SPREAD(to)); }
FUNCTION(symlink_at) { PATH(path, 1); PATH(target, 2); FINISH(wasi_symlink, INT(0), SPREAD(target), SPREAD(path)); }

BINDING(filesystem, {"mounts", mounts}, {"initialFolder", initial_folder}, {"isWritable", is_writable},
        {"open", open_at}, {"close", close_handle}, {"read", read_at}, {"write", write_at}, {"append", append},
        {"resize", resize}, {"sync", sync_handle}, {"stat", stat_at}, {"identify", identify}, {"setTimes", set_times},
        {"list", list_at}, {"makeFolder", make_folder}, {"removeFolder", remove_folder}, {"unlink", unlink_at},
        {"rename", rename_at}, {"link", link_at}, {"symlink", symlink_at}, {"readLink", read_link})
