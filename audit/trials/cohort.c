#include "audit/trials/cohort.h"

#include <stdlib.h>
#include <string.h>

static int by_text(const void *a, const void *b, void *texts)
{
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    int order = strcmp(((const char **)texts)[i], ((const char **)texts)[j]);
    return order ? order : (i > j) - (i < j);
}

vl_status labels_from(struct pool *pool, const char *const *texts, size_t items,
                      struct labels *labels)
{
    *labels = (struct labels){.items = items,
                              .of = POOL_NEW(pool, uint32_t, items),
                              .names = POOL_NEW(pool, const char *, items),
                              .members = POOL_NEW(pool, uint32_t, items),
                              .starts = POOL_NEW(pool, size_t, items + 1)};
    if (!labels->of || !labels->names || !labels->members || !labels->starts)
        return FAIL_MEMORY();

    size_t known = 0;
    for (uint32_t i = 0; i < items; i++) {
        labels->of[i] = NO_GROUP;
        if (texts[i] && *texts[i])
            labels->members[known++] = i;
    }
    qsort_r(labels->members, known, sizeof *labels->members, by_text, (void *)texts);
    for (size_t i = 0; i < known; i++) {
        const char *text = texts[labels->members[i]];
        if (i == 0 || strcmp(text, labels->names[labels->count - 1]) != 0)
            labels->names[labels->count++] = text;
        labels->of[labels->members[i]] = labels->count - 1;
        labels->starts[labels->count] = i + 1;
    }
    return VL_OK;
}

static int to_name(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

uint32_t labels_find(const struct labels *labels, const char *name)
{
    const char **found = bsearch(name, labels->names, labels->count, sizeof *found, to_name);
    return found ? found - labels->names : NO_GROUP;
}

static const struct utterance *utterance_at(const struct cohort *cohort, size_t index)
{
    return &cohort->corpus->utterances[cohort->rows[index]];
}

const char *speaker_value(const struct cohort *cohort, size_t speaker, int attribute)
{
    const char *agreed = "";
    for (size_t i = 0; attribute != NO_ATTRIBUTE && i < size_of(&cohort->speaker, speaker); i++) {
        const char *value =
            utterance_at(cohort, members_of(&cohort->speaker, speaker)[i])->values[attribute];
        if (*value && *agreed && strcmp(value, agreed) != 0)
            return NULL;
        if (*value)
            agreed = value;
    }
    return agreed;
}

/* `texts` is scratch, here and below. */
static vl_status label_speakers(struct pool *pool, const struct cohort *cohort, const char *name,
                                const char **texts, struct labels *labels)
{
    int attribute = attribute_index(&cohort->corpus->attributes, name);
    for (size_t speaker = 0; speaker < cohort->speaker.count; speaker++)
        texts[speaker] = speaker_value(cohort, speaker, attribute);
    return labels_from(pool, texts, cohort->speaker.count, labels);
}

static vl_status label_utterances(struct pool *pool, const char **texts, struct cohort *cohort)
{
    size_t count = cohort->count;
    for (size_t i = 0; i < count; i++)
        texts[i] = utterance_at(cohort, i)->id;
    TRY(labels_from(pool, texts, count, &cohort->id));
    for (size_t i = 0; i < count; i++)
        texts[i] = utterance_at(cohort, i)->speaker;
    TRY(labels_from(pool, texts, count, &cohort->speaker));
    for (size_t i = 0; i < count; i++)
        texts[i] = utterance_at(cohort, i)->text;
    TRY(labels_from(pool, texts, count, &cohort->text));

    /* Without a column that says so, the segments of one file are one recording. */
    int recording = attribute_index(&cohort->corpus->attributes, "recording");
    for (size_t i = 0; i < count; i++) {
        const struct utterance *utterance = utterance_at(cohort, i);
        texts[i] = recording == NO_ATTRIBUTE ? utterance->path : utterance->values[recording];
    }
    return labels_from(pool, texts, count, &cohort->recording);
}

vl_status cohort_from(struct pool *pool, const struct corpus *corpus, struct cohort *cohort)
{
    *cohort = (struct cohort){.corpus = corpus, .rows = POOL_NEW(pool, size_t, corpus->count)};
    const char **texts = POOL_NEW(pool, const char *, corpus->count);
    if (!cohort->rows || !texts)
        return FAIL_MEMORY();
    for (size_t row = 0; row < corpus->count; row++)
        if (!corpus->utterances[row].bad)
            cohort->rows[cohort->count++] = row;

    TRY(label_utterances(pool, texts, cohort));
    TRY(label_speakers(pool, cohort, "sex", texts, &cohort->sex));
    return label_speakers(pool, cohort, "accent", texts, &cohort->accent);
}
