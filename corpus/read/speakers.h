/* What is known of each speaker. */
#ifndef CORPUS_READ_SPEAKERS_H
#define CORPUS_READ_SPEAKERS_H

#include "base/pool.h"

/* Names as column_name gives them. Their values are "" where unknown; a sex is "f" or "m" however
 * it was spelt, and values that differ only in case, Unicode form or a full stop share one
 * spelling. */
struct attributes {
    const char **names;
    size_t count;
};

enum { NO_ATTRIBUTE = -1 };

/* Takes a name as a user types it: "Gender" finds "sex". */
int attribute_index(const struct attributes *attributes, const char *name);

/* Gives the values of `count` items those spellings. `values_of` returns one item's. */
vl_status unify_values(const struct attributes *attributes, size_t count,
                       const char **(*values_of)(const void *items, size_t index),
                       const void *items);

struct speaker {
    const char *id;
    const char **values; /* [attributes.count] */
    size_t line;
};

struct speaker_table {
    struct attributes attributes;
    struct speaker *speakers;
    size_t count;
};

/* Reads a table with a `speaker` or `id` column (a manifest will do), LibriSpeech's SPEAKERS.TXT,
 * VCTK's speaker-info.txt, VoxCeleb's vox1_meta.csv, or a Kaldi spk2X file.
 */
vl_status speakers_read(struct pool *pool, const char *path, struct speaker_table *table);

/* By exact id, else the only speaker whose id differs by no more than letter case, the leading
 * zeros that a spreadsheet drops, or VCTK's "p". NULL if there is none. */
const struct speaker *speakers_find(const struct speaker_table *table, const char *id);

#endif
