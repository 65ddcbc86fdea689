/* Designs as files: trial lists that a user brings, and those that we export. */
#ifndef AUDIT_TRIALS_LISTS_H
#define AUDIT_TRIALS_LISTS_H

#include "audit/trials/design.h"

/* What a list lost on the way in. */
struct list_losses {
    size_t repeats;  /* lines that repeated a trial, which counts once */
    size_t excluded; /* trials with a bad utterance, or of an utterance with itself */
};

/* Adds a list's trials, in its order, to a design that may start zeroed. The enrolment side names
 * an utterance or a speaker. A speaker is enrolled with their utterances among the first words of
 * the lines of `enrolls`, or if that is NULL with those that the list never tests. */
vl_status design_import(struct pool *pool, const struct cohort *cohort, const char *path,
                        const char *enrolls, struct design *design, struct list_losses *losses);

/* What a list calls an enrolment. */
const char *enrolment_name(const struct design *design, const struct cohort *cohort, size_t index);

/* Writes STEM.trials, and STEM.enrolls if speakers are enrolled, in the form that is imported. */
vl_status design_export(const struct design *design, const struct cohort *cohort, const char *stem);

#endif
