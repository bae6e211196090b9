// Opens databases and their logs, and passes reads and writes on to the stock layer.

#include <string.h>
#include <unistd.h>

#include "layer.h"

enum { MAX_ENTROPY_BYTES = 256 };

static sqlite3_vfs *stock;
static Database *databases;

Path beside(const Database *database, const char *suffix) {
    Path path;
    sqlite3_snprintf(sizeof path.text, path.text, "%s%s", database->path, suffix);
    return path;
}

static sqlite3_file *inner(File *file) { return (sqlite3_file *)(file + 1); }

static int close_inner(File *file) {
    sqlite3_file *handle = inner(file);
    int code = handle->pMethods ? handle->pMethods->xClose(handle) : SQLITE_OK;
    handle->pMethods = NULL;
    return code;
}

// Another program may have removed or replaced the log, so each is opened again at its next use.
void close_logs(Database *database) {
    for (File *file = database->files; file; file = file->next) {
        if (file->flags & SQLITE_OPEN_WAL) close_inner(file);
    }
}

static bool is_open(File *file) {
    return inner(file)->pMethods || stock->xOpen(stock, file->name, inner(file), file->flags, NULL) == SQLITE_OK;
}

#define PASS_ON(method, ...)                                                                                           \
    is_open((File *)handle) ? inner((File *)handle)->pMethods->method(inner((File *)handle), __VA_ARGS__)              \
                            : SQLITE_CANTOPEN

static int file_read(sqlite3_file *handle, void *to, int size, sqlite3_int64 at) {
    return PASS_ON(xRead, to, size, at);
}

static int file_write(sqlite3_file *handle, const void *from, int size, sqlite3_int64 at) {
    return PASS_ON(xWrite, from, size, at);
}

static int file_truncate(sqlite3_file *handle, sqlite3_int64 size) { return PASS_ON(xTruncate, size); }

static int file_sync(sqlite3_file *handle, int flags) { return PASS_ON(xSync, flags); }

static int file_control(sqlite3_file *handle, int operation, void *argument) {
    return PASS_ON(xFileControl, operation, argument);
}

// A log that is missing from a read-only folder is an empty one.
static int file_size(sqlite3_file *handle, sqlite3_int64 *size) {
    File *file = (File *)handle;
    *size = 0;
    if (is_open(file)) return inner(file)->pMethods->xFileSize(inner(file), size);
    return access(file->name, F_OK) == 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int file_sector_size(sqlite3_file *handle) {
    sqlite3_file *opened = inner((File *)handle);
    return opened->pMethods ? opened->pMethods->xSectorSize(opened) : 0;
}

static int file_characteristics(sqlite3_file *handle) {
    sqlite3_file *opened = inner((File *)handle);
    return opened->pMethods ? opened->pMethods->xDeviceCharacteristics(opened) : 0;
}

// Threads switch only where one waits.
static void file_barrier(sqlite3_file *handle) {}

static Database *database_at(const char *path) {
    for (Database *database = databases; database; database = database->next) {
        if (strcmp(database->path, path) == 0) return database;
    }
    size_t path_size = strlen(path) + 1;
    Database *database = sqlite3_malloc64(sizeof(Database) + path_size);
    if (!database) return NULL;
    *database = (Database){.next = databases, .path = memcpy(database + 1, path, path_size)};
    return databases = database;
}

static int file_close(sqlite3_file *handle) {
    File *file = (File *)handle;
    Database *database = file->database;
    file_unlock(handle, SQLITE_LOCK_NONE);
    File **link = &database->files;
    while (*link != file) link = &(*link)->next;
    *link = file->next;
    if (!database->files) {
        Database **place = &databases;
        while (*place != database) place = &(*place)->next;
        *place = database->next;
        sqlite3_free(database);
    }
    return close_inner(file);
}

static const sqlite3_io_methods METHODS = {
    .iVersion = 2,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_sync,
    .xFileSize = file_size,
    .xLock = file_lock,
    .xUnlock = file_unlock,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_characteristics,
    .xShmMap = file_map,
    .xShmLock = file_lock_index,
    .xShmBarrier = file_barrier,
    .xShmUnmap = file_unmap,
};

static int layer_open(sqlite3_vfs *layer, sqlite3_filename name, sqlite3_file *handle, int flags, int *granted) {
    bool is_log = flags & SQLITE_OPEN_WAL;
    if (!name || !(is_log || flags & SQLITE_OPEN_MAIN_DB)) return stock->xOpen(stock, name, handle, flags, granted);
    File *file = (File *)handle;
    *file = (File){.name = name, .flags = flags};
    inner(file)->pMethods = NULL;
    file->database = database_at(is_log ? sqlite3_filename_database(name) : name);
    if (!file->database) return SQLITE_NOMEM;
    file->next = file->database->files;
    file->database->files = file;
    // SQLite closes a handle that has methods, even if its opening failed.
    file->base.pMethods = &METHODS;
    if (is_log && !file->database->is_writable) {
        file->flags = *granted = SQLITE_OPEN_WAL | SQLITE_OPEN_READONLY;
        return SQLITE_OK;
    }
    int code = stock->xOpen(stock, name, inner(file), flags, &file->flags);
    file->database->is_writable |= code == SQLITE_OK && file->flags & SQLITE_OPEN_READWRITE;
    if (granted) *granted = file->flags;
    return code;
}

// The stock layer would read `/dev/urandom`, and fall back on the time.
static int layer_randomness(sqlite3_vfs *layer, int size, char *to) {
    int given = size < MAX_ENTROPY_BYTES ? size : MAX_ENTROPY_BYTES;
    return getentropy(to, given) == 0 ? given : 0;
}

// SQLite calls this as it starts.
int register_layer(const char *unused) {
    static sqlite3_vfs layer;
    stock = sqlite3_vfs_find("unix-none");
    layer = *stock;
    layer.zName = "executa";
    layer.szOsFile += sizeof(File);
    layer.xOpen = layer_open;
    layer.xRandomness = layer_randomness;
    return sqlite3_vfs_register(&layer, true);
}
