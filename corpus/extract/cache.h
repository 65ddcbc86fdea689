/* Results kept by what they were computed from, never by name:
 *
 *     CACHE/MODEL/model.json   MODEL hashes the weights, the precision and the arithmetic version
 *     CACHE/MODEL/ab/abcd...   an entry, named by the hash of the samples, and any cut or transform
 *
 * An entry is written under another name, then renamed, and ends in a checksum. So there are no
 * locks: runs on many machines may share the folder, and whoever is killed leaves nothing wrong. */
#ifndef CORPUS_EXTRACT_CACHE_H
#define CORPUS_EXTRACT_CACHE_H

#include "base/file.h"
#include "corpus/extract/extract.h"
#include "models/model.h"

/* One model's part of the cache. Threads may share it. */
struct cache {
    char folder[PATH_MAX];
    size_t value_count; /* of the embedding, then the probabilities */
};

/* Makes the model's folder. If only that fails, the cache can still be read. */
vl_status cache_open(const vl_model *model, struct cache *cache);

/* Only makes and sets the folder, from a name, a hash and a precision. */
vl_status cache_shelve(const struct model_info *info, struct cache *cache);

/* `cut` is the seconds used, or INFINITY for all of them. `at_hq` marks audio that is resampled at
 * soxr's HQ: under the plain key, a cache from 0.1.0 holds the result at VHQ. */
struct digest cache_key(const struct digest *audio, double cut, bool at_hq);

/* False if there is no sound entry. The caller frees *transcript, which is "" if there is none. */
bool cache_load(const struct cache *cache, const struct digest *key, float *values,
                char **transcript);
vl_status cache_store(const struct cache *cache, const struct digest *key, const float *values,
                      const char *transcript);

/* What one model has in the cache. */
struct cache_shelf {
    const char *folder, *model, *precision;
    size_t entries;
    uint64_t bytes;
};

/* Sorted by model, then precision. */
vl_status cache_list(struct pool *pool, struct cache_shelf **shelves, size_t *count);
vl_status cache_erase(const struct cache_shelf *shelf);

#endif
