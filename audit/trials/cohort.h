/* The utterances that an audit rests on, with their labels as numbers. Everything is numbered in
 * strcmp order, so the order of a manifest's rows changes nothing. */
#ifndef AUDIT_TRIALS_COHORT_H
#define AUDIT_TRIALS_COHORT_H

#include "corpus/read/corpus.h"
#include "metrics/trials.h"

struct cohort {
    const struct corpus *corpus;
    size_t count;
    size_t *rows;                               /* [count]: each one's index in the corpus */
    struct labels id, speaker, recording, text; /* of utterances */
    struct labels samples, source;              /* likewise: by digest, and by recording_key */
    struct labels sex, accent;                  /* of speakers */
};

/* Takes the utterances that are not bad. Each must have a speaker. */
vl_status cohort_from(struct pool *pool, const struct corpus *corpus, struct cohort *cohort);

/* Whether two utterances hold any of the same speech: they have the same samples, or overlap in one
 * recording on one channel, or on two that hear one speaker. */
bool share_speech(const struct cohort *cohort, size_t a, size_t b);

/* A speaker's value of an attribute: "" if it is unknown, NULL if their utterances disagree. */
const char *speaker_value(const struct cohort *cohort, size_t speaker, int attribute);

/* The speakers by those values, for the attribute of this name. */
vl_status label_speakers(struct pool *pool, const struct cohort *cohort, const char *name,
                         struct labels *labels);

#endif
