/* Manifests that are no tables on disk, as the tables that they stand for. */
#ifndef CORPUS_READ_RECORDS_H
#define CORPUS_READ_RECORDS_H

#include "base/table.h"
#include "corpus/read/locate.h"

#include <jansson.h>

enum { MAX_JSON_VALUE_BYTES = 256 << 20, MAX_RECORD_KEYS = 128 };

/* In place of a path, where Lhotse gives a command. No heading can spell it. */
#define COMMAND_COLUMN "a command"

/* JSON or JSON Lines as SpeechBrain, NeMo and Lhotse write them, or any flat records. */
vl_status json_table_read(struct pool *pool, const char *path, const struct corpus_options *options,
                          struct problems *problems, struct table *table);

/* The SPEAKER lines of an RTTM file. Each recording's audio is looked for under its name. */
vl_status rttm_table_read(const struct locator *locator, const char *path, struct table *table);

/* ---- For those readers ---- */

/* Gives `use` each record of a JSON file: each value of JSON Lines, each item of an array, or each
 * member of an object of objects. `key` is the member's, else NULL. */
typedef vl_status record_user(void *user, json_t *record, const char *key, size_t line);
vl_status json_records_read(const char *path, record_user *use, void *user);

/* A table that is made a row at a time, and gains its columns as they turn up. */
struct table_maker {
    struct pool *pool;
    struct table *table;
    int *widths; /* [row_count]: how many columns there were when each row was made */
    const char *cells[MAX_RECORD_KEYS]; /* of the next row; NULL where unset */
};

vl_status maker_start(struct table_maker *maker, struct pool *pool, const char *path,
                      struct table *table);

/* Sets a cell of the next row, which must not have another value there. Copies both texts. */
vl_status maker_set(struct table_maker *maker, const char *name, const char *text);

/* The same for a JSON string, number or truth value. Anything else sets nothing. */
vl_status maker_set_json(struct table_maker *maker, const char *name, const json_t *value);
vl_status maker_set_number(struct table_maker *maker, const char *name, double number);

vl_status maker_end_row(struct table_maker *maker, size_t line);
vl_status maker_finish(struct table_maker *maker);

/* Lhotse's cuts, recordings and supervisions. */
struct lhotse {
    struct table_maker *maker;
    json_t *recordings; /* by id, once a supervision has needed them; the caller frees it */
};

bool is_lhotse(const json_t *record);
vl_status lhotse_add(struct lhotse *lhotse, const json_t *record, size_t line);

#endif
