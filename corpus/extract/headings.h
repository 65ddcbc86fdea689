/* What a column holds in a table of some model's outputs, by its name. */
#ifndef CORPUS_EXTRACT_HEADINGS_H
#define CORPUS_EXTRACT_HEADINGS_H

#include "base/table.h"

/* Names of utterances, for is_one_of. */
#define NAME_COLUMN UTTERANCE_COLUMN "|" PATH_COLUMN "|key|name|clip|segment_id"

/* Whether `name` or any word of it, between underscores, is one of `words`. */
bool heading_mentions(const char *name, const char *words);

/* Whether the column says something about an utterance, as its speaker or its duration does. */
bool describes_utterance(const char *name);

#endif
