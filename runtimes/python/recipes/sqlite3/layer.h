// SQLite's layer over the sandbox, its "VFS". The stock one moves the bytes; this one adds locks and a WAL's index.
//
// Among the connections of one instance, locks are as they are natively. Instances take turns: one that holds any
// lock has the folder `NAME.lock`, which the host frees if the instance ends. A connection in WAL mode holds no lock
// between transactions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sqlite3.h"

// Tells whether a database or its log has been written to, by whatever program.
typedef struct {
    int64_t database[3];
    int64_t log[3];
} Fingerprint;

// Stands before the regions in the file `NAME-index`.
typedef struct {
    // Random, and new at each writing.
    uint64_t edition;
    uint64_t region_count;
    Fingerprint fingerprint;
} Record;

// Natively this is shared memory. Here each instance has a copy, and passes it on through a file as its turn ends.
typedef struct {
    uint8_t **regions;
    int region_count;
    // What the copy describes.
    Record known;
    // It is being written to in this turn, so the file is out of date.
    bool is_changed;
} Index;

// What the connections to one database share.
typedef struct Database {
    struct Database *next;
    struct File *files;
    char *path;
    // Another file may have taken the path since.
    uint64_t inode;
    // Some connection could open it for writing. Trying to write beside any other would only log a refusal.
    bool is_writable;
    bool has_turn;
    Index index;
} Database;

// One connection's handle of a database or of its log. The stock layer's handle follows it.
typedef struct File {
    sqlite3_file base;
    struct File *next;
    Database *database;
    sqlite3_filename name;
    int flags;
    int level;
    bool uses_index;
    // The index's locks, a bit for each.
    unsigned shared;
    unsigned exclusive;
} File;

// Twice the longest path that the stock layer takes.
enum { MAX_PATH_BYTES = 1024 };

typedef struct {
    char text[MAX_PATH_BYTES];
} Path;

// files.c
Path beside(const Database *database, const char *suffix);
bool is_in_wal_mode(const Database *database);
bool has_lost_its_log(const Database *database);
void close_logs(Database *database);

// locks.c
int file_lock(sqlite3_file *handle, int level);
int file_unlock(sqlite3_file *handle, int level);
int file_is_reserved(sqlite3_file *handle, int *answer);
int file_map(sqlite3_file *handle, int number, int size, int may_grow, void volatile **region);
int file_lock_index(sqlite3_file *handle, int first, int count, int flags);
int file_unmap(sqlite3_file *handle, int removes);

// index.c
bool index_grow(Index *index, int region_count);
void index_forget(Index *index);
bool index_load(Database *database);
void index_begin_change(Database *database);
void index_end_rebuild(Index *index);
void index_save(Database *database);
void index_close(Database *database, bool removes);
