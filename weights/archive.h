/* Zip archives, through minizip. An entry's name is never used as a path on disk. */
#ifndef WEIGHTS_ARCHIVE_H
#define WEIGHTS_ARCHIVE_H

#include "base/file.h"
#include "base/pool.h"

/* What is read from an archive may total the allowance plus this many times the archive's size. */
enum { MAX_EXPANSION = 32, EXPANSION_ALLOWANCE = 64 << 20, MAX_ARCHIVE_ENTRIES = 2000000 };

struct archive_entry {
    const char *name;
    struct mapping stored;
    size_t size;
    uint32_t crc;
    bool deflated;
};

struct archive {
    struct archive_entry *entries; /* sorted by name; names are unique */
    size_t count;
    size_t budget; /* bytes that may still be read */
    struct pool *pool;
};

/* Whether the bytes begin as a zip does. */
bool is_archive(const uint8_t *bytes, size_t size);

/* Lists the entries. The archive points into `bytes`, and lives in `pool`. */
vl_status archive_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                        struct archive *archive);

/* NULL if there is none of that name. */
const struct archive_entry *archive_find(const struct archive *archive, const char *name);

/* The entry's checked content: in place if it is stored plain, else inflated into the pool. */
vl_status archive_read(struct archive *archive, const struct archive_entry *entry,
                       struct mapping *content);

struct stream_loan {
    FILE *stream;
    size_t latest_read; /* where it began */
};

/* It must not move while it is open. */
struct archive_writer {
    void *zip;
    struct stream_loan loan;
};

/* Writes uncompressed, undated entries to a stream that can seek and that stays the caller's. */
vl_status archive_begin(FILE *stream, struct archive_writer *writer);
vl_status archive_add(struct archive_writer *writer, const char *name, const void *bytes,
                      size_t size);

/* Follows every archive_begin that succeeded. Returns the first failure, as output_close does. */
vl_status archive_end(struct archive_writer *writer, vl_status status);

#endif
