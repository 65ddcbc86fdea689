/* VoicePrivacy's dev and test sets, which are always reported apart. */
#ifndef AUDIT_TASKS_SETS_H
#define AUDIT_TASKS_SETS_H

#include "audit/inputs/dossier.h"

/* A new [cohort.count]: whether each utterance is in the set's folders, enrolment aside. */
vl_status choose_set(struct pool *pool, const struct dossier *dossier,
                     const struct challenge_set *set, bool **chosen);

#endif
