/* What the two readers of texts share. */
#ifndef CORPUS_EXTRACT_TEXT_READER_H
#define CORPUS_EXTRACT_TEXT_READER_H

#include "corpus/extract/texts.h"

enum { SAMPLE_LINES = 100 };

struct text_reader {
    struct pool *pool;
    const char *path;
    enum text_kind kind;
    const struct corpus *corpus;
    struct problems *problems;
    struct texts *texts;
    const char *sample[SAMPLE_LINES]; /* the first lines */
    size_t sample_count;
};

/* Leaves the texts empty, with room for `count`. */
vl_status texts_make_room(const struct text_reader *reader, size_t count);

/* Whether the values repeat the corpus's own texts, or for labels one of its attributes. */
bool texts_are_the_truth(const struct text_reader *reader);

/* A number that no class would be called by: 0.93, 1e-05 or 93%. */
bool is_measure(const char *text);

/* Reads nothing if there is no header. */
vl_status text_table_read(const struct text_reader *reader, bool *has_header);

#endif
