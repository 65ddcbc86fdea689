/* Tables with a header, as corpora publish them and spreadsheets save them. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>

enum { MAX_COLUMNS = 1024, MAX_LIST_ROWS = 5000000, NO_COLUMN = -1 };

/* The header names under which things are found, for table_read and table_column. */
#define UTTERANCE_COLUMN "utt|utt_id|uttid|utterance|utterance_id|id"
#define SPEAKER_COLUMN "speaker|speaker_id|spk|spk_id|spkid|client_id"
#define PATH_COLUMN                                                                                \
    "path|wav|file|filename|file_name|filepath|file_path|audio|audio_path|wav_path|"               \
    "audio_filepath|audio_filename|audio_file|wav_filename|wav_file"
#define TEXT_COLUMN "text|sentence|transcript|transcription|words|wrd"

struct row {
    const char **cells; /* [column_count], trimmed; "" where empty */
    size_t line;
};

struct table {
    const char *path;
    const char **names; /* [column_count], as column_name gives them; "" for an unnamed one */
    int column_count;
    struct row *rows; /* without blank rows and repeats of the header */
    size_t row_count;
};

/* The header is the first line with a column named in `keys`, such as "utt|path"; titles above
 * it are skipped. It also decides the separator: tab, comma, semicolon, bar or spaces. */
vl_status table_read(struct pool *pool, const char *path, const char *keys, struct table *table);

/* The column with the earliest of `names`, such as "path|wav", or NO_COLUMN. */
int table_column(const struct table *table, const char *names);

/* A heading or an attribute's name in its one spelling, in place: lower case, '_' for spaces,
 * hyphens and the ';' and '=' of groups' names, "sex" for "gender" and "accent" for "accents". */
char *column_name(char *heading);

/* Whether `name` is one of `names`, such as "path|wav". */
bool is_one_of(const char *name, const char *names);

/* Writes users' text as one field of a CSV (',') or TSV ('\t') file, quoted where needed. Text
 * that a spreadsheet would run as a formula gets a leading apostrophe, which table_read drops. */
void write_field(FILE *stream, const char *text, char separator);

/* Undoes that apostrophe, and a spreadsheet's own ="007", in place. */
char *unguard_field(char *field);

/* ---- Kaldi's lists, such as `text` and `utt2spk`: a key, then the rest of the line.
 * If every line has one tab, the keys end there and so may hold spaces. ---- */

struct entry {
    const char *key, *value; /* the value may be "" */
    size_t line;
};

struct keyed_list {
    const char *path;
    struct entry *entries; /* by key, then by line */
    size_t count;
};

/* Repeated keys are all kept; keyed_list_unique refuses those whose values differ. */
vl_status keyed_list_read(struct pool *pool, const char *path, struct keyed_list *list);
vl_status keyed_list_unique(const struct keyed_list *list);

/* NULL if the key is not there. */
const struct entry *keyed_list_find(const struct keyed_list *list, const char *key);

#endif
