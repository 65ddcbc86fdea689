/* What is wrong with the input, gathered so that it can all be listed at once. */
#ifndef CORPUS_READ_PROBLEMS_H
#define CORPUS_READ_PROBLEMS_H

#include "base/pool.h"

enum severity {
    PROBLEM_NOTICE,  /* surplus files, recordings cut to a model's length */
    PROBLEM_WARNING, /* usable but suspect, such as clipping */
    PROBLEM_DOUBT,   /* a warning that bars a reassuring verdict on its corpus: problems_doubt */
    PROBLEM_ERROR    /* an utterance cannot be used: the run stops, or under --skip-bad omits it */
};

struct problem {
    enum severity severity;
    const char *corpus;    /* its name; NULL if the problem is no one corpus's */
    const char *utterance; /* its id; NULL if it is no one utterance's */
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

/* Raises a doubt about a whole corpus, named as in corpus.name, or by its system if its outputs
 * were imported. One about the originals holds for every system. A doubt is always shown, and is
 * given as the cause of a verdict: say the fault, how many files, the worst, and what to do. */
PRINTF_LIKE(3)
vl_status problems_doubt(struct problems *problems, const char *corpus, const char *format, ...);

#endif
