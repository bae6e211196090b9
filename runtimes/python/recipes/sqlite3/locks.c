// The locks of a database and of its WAL's index, and the turns that instances take.

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layer.h"

// The first three locks of the index: of a writer, a checkpoint and a recovery.
enum { CHANGING_LOCKS = 0x7, RECOVERY_LOCK = 0x4 };

// Its locks cannot be seen from here, but its index can.
static bool may_be_open_natively(const Database *database) {
    return access(beside(database, "-shm").text, F_OK) == 0 && is_in_wal_mode(database);
}

static void end_turn(Database *database) {
    index_save(database);
    rmdir(beside(database, ".lock").text);
    database->has_turn = false;
}

static int take_turn(Database *database) {
    if (database->has_turn) return SQLITE_OK;
    if (mkdir(beside(database, ".lock").text, S_IRWXU) != 0) return errno == EEXIST ? SQLITE_BUSY : SQLITE_IOERR_LOCK;
    database->has_turn = true;
    if (!database->index.region_count || index_load(database)) return SQLITE_OK;
    end_turn(database);
    return SQLITE_IOERR_LOCK;
}

static void end_turn_if_idle(Database *database) {
    for (const File *file = database->files; file; file = file->next) {
        int idle_level = file->uses_index ? SQLITE_LOCK_SHARED : SQLITE_LOCK_NONE;
        if (file->shared || file->exclusive || file->level > idle_level) return;
    }
    if (database->has_turn) end_turn(database);
}

// All that the database's other connections hold.
static File others(const File *file) {
    File held = {0};
    for (const File *other = file->database->files; other; other = other->next) {
        if (other == file) continue;
        held.level = other->level > held.level ? other->level : held.level;
        held.uses_index |= other->uses_index;
        held.shared |= other->shared;
        held.exclusive |= other->exclusive;
    }
    return held;
}

int file_lock(sqlite3_file *handle, int level) {
    File *file = (File *)handle;
    if (file->level >= level) return SQLITE_OK;
    int held = others(file).level;
    if (held >= (level == SQLITE_LOCK_SHARED ? SQLITE_LOCK_PENDING : SQLITE_LOCK_RESERVED)) return SQLITE_BUSY;
    if (level == SQLITE_LOCK_EXCLUSIVE && held != SQLITE_LOCK_NONE) {
        // A writer waits for the readers that there are, and lets no new one in.
        if (file->level == SQLITE_LOCK_RESERVED) file->level = SQLITE_LOCK_PENDING;
        return SQLITE_BUSY;
    }
    // With this lock SQLite may remove a log, and takes none of the index's.
    if (level == SQLITE_LOCK_EXCLUSIVE && may_be_open_natively(file->database)) return SQLITE_BUSY;
    int code = take_turn(file->database);
    if (code != SQLITE_OK) return code;
    file->level = level;
    if (level == SQLITE_LOCK_EXCLUSIVE && file->uses_index) index_begin_change(file->database);
    return SQLITE_OK;
}

int file_unlock(sqlite3_file *handle, int level) {
    File *file = (File *)handle;
    if (file->level > level) file->level = level;
    end_turn_if_idle(file->database);
    return SQLITE_OK;
}

// SQLite asks this of a journal that it finds, to tell a live writer's from one to roll back.
int file_is_reserved(sqlite3_file *handle, int *answer) {
    const File *file = (File *)handle;
    *answer = file->level >= SQLITE_LOCK_RESERVED || others(file).level >= SQLITE_LOCK_RESERVED;
    return SQLITE_OK;
}

int file_map(sqlite3_file *handle, int number, int size, int may_grow, void volatile **region) {
    File *file = (File *)handle;
    Index *index = &file->database->index;
    if ((may_grow || number == 0) && !index_grow(index, number + 1)) return SQLITE_IOERR_NOMEM;
    file->uses_index = true;
    *region = number < index->region_count ? index->regions[number] : NULL;
    return SQLITE_OK;
}

int file_lock_index(sqlite3_file *handle, int first, int count, int flags) {
    File *file = (File *)handle;
    Database *database = file->database;
    unsigned locks = ((1U << count) - 1) << first;
    if (flags & SQLITE_SHM_UNLOCK) {
        if (file->exclusive & locks & RECOVERY_LOCK) index_end_rebuild(&database->index);
        file->shared &= ~locks;
        file->exclusive &= ~locks;
        end_turn_if_idle(database);
        return SQLITE_OK;
    }
    bool is_exclusive = flags & SQLITE_SHM_EXCLUSIVE;
    File held = others(file);
    if (locks & (held.exclusive | (is_exclusive ? held.shared : 0))) return SQLITE_BUSY;
    int code = take_turn(database);
    if (code != SQLITE_OK) {
        // A reader that has an index only tries again, for ten seconds. One with none waits for its `timeout`.
        index_forget(&database->index);
        return code;
    }
    *(is_exclusive ? &file->exclusive : &file->shared) |= locks;
    if (is_exclusive && locks & CHANGING_LOCKS) index_begin_change(database);
    return SQLITE_OK;
}

int file_unmap(sqlite3_file *handle, int removes) {
    File *file = (File *)handle;
    if (file->uses_index && !others(file).uses_index) index_close(file->database, removes);
    file->uses_index = false;
    file->shared = file->exclusive = 0;
    return SQLITE_OK;
}
