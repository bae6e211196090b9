// Opens databases and their logs, and passes reads and writes on to the stock layer.

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layer.h"

enum { MAX_ENTROPY_BYTES = 256 };
// In a database's header.
enum { FORMAT_OFFSET = 19, WAL_FORMAT = 2 };

static sqlite3_vfs *stock;
static Database *databases;

Path beside(const Database *database, const char *suffix) {
    Path path;
    sqlite3_snprintf(sizeof path.text, path.text, "%s%s", database->path, suffix);
    return path;
}

static uint64_t inode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static bool has_moved(const Database *database) { return inode_of(database->path) != database->inode; }

bool is_in_wal_mode(const Database *database) {
    uint8_t format = 0;
    int file = open(database->path, O_RDONLY);
    if (file < 0) return false;
    bool is_read = pread(file, &format, sizeof format, FORMAT_OFFSET) == sizeof format;
    close(file);
    return is_read && format == WAL_FORMAT;
}

// Between two turns, another program replaced the database or took it out of WAL mode. Any log is then not its own.
bool has_lost_its_log(const Database *database) {
    return database->index.region_count && (has_moved(database) || !is_in_wal_mode(database));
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
    if (operation != SQLITE_FCNTL_HAS_MOVED) return PASS_ON(xFileControl, operation, argument);
    *(int *)argument = has_moved(((File *)handle)->database);
    return SQLITE_OK;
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
    uint64_t inode = inode_of(path);
    for (Database *database = databases; database; database = database->next) {
        bool is_same = database->inode == inode && strcmp(database->path, path) == 0;
        if (is_same && !has_lost_its_log(database)) return database;
    }
    size_t path_size = strlen(path) + 1;
    Database *database = sqlite3_malloc64(sizeof(Database) + path_size);
    if (!database) return NULL;
    *database = (Database){.next = databases, .path = memcpy(database + 1, path, path_size), .inode = inode};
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
    *file = (File){.name = name};
    inner(file)->pMethods = NULL;
    Database *database = is_log ? ((File *)sqlite3_database_file_object(name))->database : NULL;
    if (is_log && !database->is_writable) {
        file->flags = SQLITE_OPEN_WAL | SQLITE_OPEN_READONLY;
    } else {
        int code = stock->xOpen(stock, name, inner(file), flags, &file->flags);
        if (code != SQLITE_OK) return code;
    }
    file->database = database = is_log ? database : database_at(name);
    if (!database) {
        close_inner(file);
        return SQLITE_NOMEM;
    }
    database->is_writable |= (file->flags & SQLITE_OPEN_READWRITE) != 0;
    file->next = database->files;
    database->files = file;
    file->base.pMethods = &METHODS;
    if (granted) *granted = file->flags;
    return SQLITE_OK;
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
