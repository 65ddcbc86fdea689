/* What is known of each speaker. */
#ifndef CORPUS_READ_SPEAKERS_H
#define CORPUS_READ_SPEAKERS_H

#include "base/table.h"
#include "corpus/read/spellings.h"

/* Names as column_name gives them. Their values are as unify_attribute leaves them. */
struct attributes {
    const char **names;
    size_t count;
};

enum { NO_ATTRIBUTE = -1 };

/* Takes a name as a user types it: "Gender" finds "sex". */
int attribute_index(const struct attributes *attributes, const char *name);

/* Gives the values of `count` items those spellings. `values_of` returns one item's. */
vl_status unify_values(struct pool *pool, const struct attributes *attributes, size_t count,
                       const char **(*values_of)(const void *items, size_t index),
                       const void *items);

struct speaker {
    const char *id;
    struct speaker_keys keys;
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

/* Refuses a table in which two columns, such as `speaker` and `speaker_id`, name other people. */
vl_status check_speaker_columns(const struct table *table);

/* By the id's strict key, else the only speaker with its loose key, else as TIMIT's table has it.
 * NULL if there is none. */
const struct speaker *speakers_find(const struct speaker_table *table, const char *id);

#endif
