#include "audit/trials/cohort.h"

#include <string.h>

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

vl_status label_speakers(struct pool *pool, const struct cohort *cohort, const char *name,
                         struct labels *labels)
{
    const char **texts = POOL_NEW(pool, const char *, cohort->speaker.count);
    if (!texts)
        return FAIL_MEMORY();
    int attribute = attribute_index(&cohort->corpus->attributes, name);
    for (size_t speaker = 0; speaker < cohort->speaker.count; speaker++)
        texts[speaker] = speaker_value(cohort, speaker, attribute);
    return labels_from(pool, texts, cohort->speaker.count, labels);
}

/* `texts` is scratch. */
bool share_speech(const struct cohort *cohort, size_t a, size_t b)
{
    if (cohort->samples.of[a] == cohort->samples.of[b] && cohort->samples.of[a] != NO_GROUP)
        return true;
    if (cohort->source.of[a] != cohort->source.of[b])
        return false;
    struct segment x = utterance_at(cohort, a)->segment, y = utterance_at(cohort, b)->segment;
    return times_overlap(x, y) &&
           (channels_overlap(x, y) || cohort->speaker.of[a] == cohort->speaker.of[b]);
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
    for (size_t i = 0; i < count; i++)
        texts[i] = utterance_at(cohort, i)->digest.hex;
    TRY(labels_from(pool, texts, count, &cohort->samples));
    for (size_t i = 0; i < count; i++)
        if (!(texts[i] = recording_key(pool, utterance_at(cohort, i))))
            return FAIL_MEMORY();
    TRY(labels_from(pool, texts, count, &cohort->source));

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
    TRY(label_speakers(pool, cohort, "sex", &cohort->sex));
    return label_speakers(pool, cohort, "accent", &cohort->accent);
}
