/* Python's pickles, read as inert data. Nothing is imported and nothing is called: a call is only
 * recorded, for the reader to interpret. */
#ifndef WEIGHTS_PICKLE_H
#define WEIGHTS_PICKLE_H

#include "base/file.h"
#include "base/pool.h"

enum { MAX_PICKLE_STEPS = 1000000, MAX_PICKLE_DEPTH = 64 };

enum pickle_kind {
    PICKLE_NONE,
    PICKLE_INTEGER,    /* `integer`; also a boolean */
    PICKLE_TEXT,       /* `text` */
    PICKLE_LIST,       /* `items`; also a tuple or a set */
    PICKLE_DICTIONARY, /* `items`: key, value, key, value, ... */
    PICKLE_SYMBOL,     /* `module` and `text` */
    PICKLE_CALL,       /* `module` and `text`, applied to the list `argument` */
    PICKLE_EXTERNAL,   /* something stored outside the pickle, identified by `argument` */
    PICKLE_OTHER       /* of no use to us: a float, bytes, a huge integer or text */
};

/* Values may be shared and may form cycles, so never walk one to an unbounded depth. */
struct pickle_value {
    enum pickle_kind kind;
    int64_t integer;
    const char *module, *text;
    struct pickle_value *argument, **items;
    size_t count;
};

struct pickle {
    const struct pickle_value *root;
    struct pickle_value externals; /* a list of every PICKLE_EXTERNAL */
};

/* Reads one pickle from the start of `input`, and moves `input` past it. */
vl_status pickle_parse(struct mapping *input, struct pool *pool, struct pickle *pickle);

/* Item `index` if the value is a list that has one, else a PICKLE_NONE. */
const struct pickle_value *pickle_item(const struct pickle_value *list, size_t index);

/* The value under a text key if there is one, else a PICKLE_NONE. */
const struct pickle_value *pickle_get(const struct pickle_value *dictionary, const char *key);

/* Whether the value is this symbol, or a call of it. */
bool pickle_names(const struct pickle_value *value, const char *module, const char *name);

#endif
