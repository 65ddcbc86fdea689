/* The columns of a manifest that say which part of a file a row means: its times and its channel.
 */
#ifndef CORPUS_READ_TIMES_H
#define CORPUS_READ_TIMES_H

#include "base/names.h"
#include "corpus/read/corpus.h"

enum time_unit { UNIT_SECONDS, UNIT_MILLISECONDS, UNIT_SAMPLES };

struct time_column {
    int index; /* or NO_COLUMN */
    enum time_unit unit;
};

struct timing {
    const struct table *table;
    struct time_column start, end, length; /* at most one of the last two */
    int channel;                           /* or NO_COLUMN */

    struct names files; /* whose rates have been looked up; pool_free(&files.pool) ends a timing */
    int *rates;
};

/* Whether a heading is a segment's start, end or duration, or seems to be. */
bool is_time_column(const char *name);

/* Warns of each column that looks like a time and is not used. */
vl_status timing_find(const struct table *table, struct timing *timing, struct problems *problems);

/* Sets the segment of an utterance that has its path. Wrong times are a problem. */
vl_status timing_apply(struct timing *timing, const struct row *row, const struct corpus *corpus,
                       struct utterance *utterance, struct problems *problems);

/* From seconds, such as 62.5 or 1:02.5; an end of -1 is the recording's. Wrong ones are a problem.
 */
vl_status set_times(const struct corpus *corpus, struct utterance *utterance, const char *start,
                    const char *end, struct problems *problems);

/* A channel from 1, given a number that counts from `first`, or A, B, L, R, left or right. It is 0
 * for a number below `first`, and -1 for any other text. */
int parse_channel(const char *text, int first);

#endif
