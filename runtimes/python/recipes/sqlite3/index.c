// Keeps an instance's copy of a WAL's index true to the files, from one turn to the next.
//
// The index only saves reading the log. So on any doubt its header is cleared, and SQLite rebuilds it. It is never
// kept in SQLite's own `NAME-shm`, which a native program may have mapped.

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layer.h"

// From SQLite's file format. The first region starts with two copies of the header, which ends in a checksum.
enum { REGION_BYTES = 32768, HEADER_WORDS = 12, SPARE_WORD = 1, CHECKSUM_WORD = 10 };
enum { HEADER_BYTES = HEADER_WORDS * sizeof(uint32_t) };

static int open_index(const Database *database, int flags) {
    return open(beside(database, "-index").text, flags, S_IRUSR | S_IWUSR);
}

static off_t offset_of(uint64_t region) { return (off_t)(sizeof(Record) + region * REGION_BYTES); }

static void describe(Path path, int64_t facts[3]) {
    struct stat status;
    if (stat(path.text, &status) != 0) return;
    facts[0] = (int64_t)status.st_ino;
    facts[1] = status.st_size;
    facts[2] = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
}

static Fingerprint fingerprint(const Database *database) {
    Fingerprint found = {0};
    describe(beside(database, ""), found.database);
    describe(beside(database, "-wal"), found.log);
    return found;
}

static bool is_same(const Fingerprint *one, const Fingerprint *other) { return memcmp(one, other, sizeof *one) == 0; }

static void clear_header(Index *index) { memset(index->regions[0], 0, 2 * HEADER_BYTES); }

// A new index is empty, so an instance's first is always rebuilt. The file may be from before a power cut.
bool index_grow(Index *index, int region_count) {
    while (index->region_count < region_count) {
        uint8_t **regions = sqlite3_realloc64(index->regions, (index->region_count + 1) * sizeof *regions);
        if (!regions) return false;
        index->regions = regions;
        uint8_t *region = sqlite3_malloc(REGION_BYTES);
        if (!region) return false;
        regions[index->region_count++] = memset(region, 0, REGION_BYTES);
    }
    return true;
}

void index_forget(Index *index) {
    clear_header(index);
    index->known = (Record){0};
}

static bool read_regions(Index *index, int file, int count) {
    bool is_whole = index_grow(index, count);
    for (int at = 0; is_whole && at < count; at++) {
        is_whole = pread(file, index->regions[at], REGION_BYTES, offset_of(at)) == REGION_BYTES;
    }
    return is_whole;
}

// Gives whether the database can still be used.
bool index_load(Database *database) {
    Index *index = &database->index;
    Fingerprint now = fingerprint(database);
    int file = open_index(database, O_RDONLY);
    Record saved = {0};
    if (file >= 0 && pread(file, &saved, sizeof saved, 0) != sizeof saved) saved = (Record){0};
    bool is_current = saved.edition == index->known.edition && is_same(&now, &index->known.fingerprint);
    bool is_usable = is_current || !has_lost_its_log(database);
    if (is_usable && !is_current) {
        close_logs(database);
        if (!is_same(&now, &saved.fingerprint) || !read_regions(index, file, (int)saved.region_count)) {
            clear_header(index);
        }
        index->known = (Record){.edition = saved.edition, .fingerprint = now};
    }
    if (file >= 0) close(file);
    return is_usable;
}

// A native program that has the database open would trust its own index, and at its end remove the log with only
// what that knows of.
static void outdate_native_index(const Database *database) {
    static const uint8_t NO_HEADER[2 * HEADER_BYTES];
    int file = database->is_writable ? open(beside(database, "-shm").text, O_WRONLY) : -1;
    if (file < 0) return;
    pwrite(file, NO_HEADER, sizeof NO_HEADER, 0);
    close(file);
}

static bool write_file(const Database *database, const Record *record) {
    outdate_native_index(database);
    int file = database->is_writable ? open_index(database, O_WRONLY | O_CREAT) : -1;
    if (file < 0) return false;
    bool is_whole = true;
    for (uint64_t at = 0; is_whole && at < record->region_count; at++) {
        is_whole = pwrite(file, database->index.regions[at], REGION_BYTES, offset_of(at)) == REGION_BYTES;
    }
    is_whole = is_whole && pwrite(file, record, sizeof *record, 0) == sizeof *record;
    close(file);
    return is_whole;
}

static Record new_record(void) {
    Record record = {0};
    sqlite3_randomness(sizeof record.edition, &record.edition);
    return record;
}

// If the instance is stopped from here on, the next finds a record that fits no files.
void index_begin_change(Database *database) {
    if (database->index.is_changed) return;
    database->index.is_changed = true;
    Record blank = new_record();
    if (write_file(database, &blank)) database->index.known.edition = blank.edition;
}

// A connection keeps its cached pages while the header stays the same, as that of an empty log would. So each rebuilt
// header gets a number of its own.
void index_end_rebuild(Index *index) {
    uint32_t *header = (uint32_t *)index->regions[0];
    if (!header[0]) return;
    sqlite3_randomness(sizeof *header, &header[SPARE_WORD]);
    uint32_t *sums = memset(&header[CHECKSUM_WORD], 0, 2 * sizeof *header);
    for (int at = 0; at < CHECKSUM_WORD; at += 2) {
        sums[0] += header[at] + sums[1];
        sums[1] += header[at + 1] + sums[0];
    }
    memcpy(&header[HEADER_WORDS], header, HEADER_BYTES);
}

void index_save(Database *database) {
    Index *index = &database->index;
    if (!index->is_changed) return;
    index->is_changed = false;
    Record record = new_record();
    record.region_count = index->region_count;
    record.fingerprint = index->known.fingerprint = fingerprint(database);
    if (write_file(database, &record)) index->known.edition = record.edition;
}

void index_close(Database *database, bool removes) {
    Index *index = &database->index;
    if (removes) {
        unlink(beside(database, "-index").text);
    } else {
        index_save(database);
    }
    for (int at = 0; at < index->region_count; at++) sqlite3_free(index->regions[at]);
    sqlite3_free(index->regions);
    *index = (Index){0};
}
