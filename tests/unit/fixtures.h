/* The files under tests/fixtures, and scratch files. */
#ifndef TESTS_UNIT_FIXTURES_H
#define TESTS_UNIT_FIXTURES_H

#include "base/file.h"
#include "base/pool.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static inline const char *fixture_path(struct pool *pool, const char *folder, const char *name)
{
    return pool_printf(pool, "%s/%s/%s", getenv("FIXTURES"), folder, name);
}

/* A copy that a test may change, and whose end the sanitisers can see. */
struct bytes {
    uint8_t *data;
    size_t size;
};

static inline struct bytes read_bytes(struct pool *pool, const char *path)
{
    struct mapping file;
    assert_ok(mapping_open(path, &file));
    struct bytes copy = {memcpy(pool_alloc(pool, file.size, 1), file.bytes, file.size), file.size};
    mapping_close(&file);
    return copy;
}

static inline void write_bytes(const char *path, const void *data, size_t size)
{
    struct output output;
    assert_ok(output_open(&output, path, ACCESS_USUAL));
    fwrite(data, 1, size, output.stream);
    assert_ok(output_close(&output, VL_OK));
}

/* Overwrites the first occurrence of one string literal with another of its length. */
#define PATCH(file, old, new)                                                                      \
    do {                                                                                           \
        _Static_assert(sizeof(old) == sizeof(new), "the lengths differ");                          \
        void *patched = memmem((file).data, (file).size, old, sizeof(old) - 1);                    \
        assert_non_null(patched);                                                                  \
        memcpy(patched, new, sizeof(new) - 1);                                                     \
    } while (0)

#endif
