/* What is wrong with the input, gathered so that it can all be listed at once. */
#ifndef CORPUS_READ_PROBLEMS_H
#define CORPUS_READ_PROBLEMS_H

#include "base/pool.h"

enum severity {
    PROBLEM_NOTICE,  /* surplus files, recordings cut to a model's length */
    PROBLEM_WARNING, /* usable but suspect, such as clipping */
    PROBLEM_ERROR    /* an utterance cannot be used: the run stops, or under --skip-bad omits it */
};

struct problem {
    enum severity severity;
    const char *corpus;    /* its name; NULL if the problem is no one utterance's */
    const char *utterance; /* its id; likewise */
    const char *message;   /* complete, with file and line */
};

/* A zeroed list is empty; pool_free(&problems.pool) ends it. It owns its strings. Their order
 * does not depend on the thread count. */
struct problems {
    struct pool pool;
    struct problem *items;
    size_t count, errors;
    size_t shown; /* how many the program has printed */
};

PRINTF_LIKE(3)
vl_status problems_add(struct problems *problems, enum severity severity, const char *format, ...);

#endif
