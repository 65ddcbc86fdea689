/* What a corpus's texts allow a recogniser to be judged by. */
#ifndef AUDIT_TASKS_REFERENCES_H
#define AUDIT_TASKS_REFERENCES_H

#include "audit/inputs/dossier.h"
#include "results/results.h"

struct references {
    const char *no_words;  /* why there is no WER, or NULL */
    bool needs_characters; /* some are in a script without spaces */
};

/* NULL if the utterance has no text, and "" if it is known to hold no words. */
const char *reference_of(const struct cohort *cohort, size_t index);

/* Also warns of texts that are missing, hold tags or lack spaces. */
vl_status survey_references(const struct dossier *dossier, struct results *results,
                            struct references *references);

#endif
