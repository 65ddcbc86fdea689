/* A runner for each kind of task in results/tasks.c. Each reads the dossier, and adds findings. */
#ifndef AUDIT_TASKS_TASKS_H
#define AUDIT_TASKS_TASKS_H

#include "audit/inputs/dossier.h"
#include "results/results.h"

/* A speaker attacker's scores on VoicePrivacy's lists, for the challenge's own files. */
struct challenge_scores {
    size_t system, model;
    bool anonymised_enrolment;
    const double *scores; /* of the main design */
    const double *eers;   /* [challenge.count] */
};

/* A classifier's figures on one of its emotion sets, in per cent and rounded as it rounds them. */
struct challenge_emotions {
    size_t system, model;
    const char *set;
    double uar;
    const char **names;
    double *recalls;
    size_t count;
};

/* Zeroed findings are empty. All their memory is the results'. */
struct findings {
    struct results results;
    struct challenge_scores *challenge_scores;
    struct challenge_emotions *challenge_emotions;
    size_t challenge_score_count, challenge_emotion_count;
};

typedef vl_status task_runner(const struct dossier *dossier, enum task task,
                              struct findings *findings);
task_runner run_verification, run_classification, run_recognition, run_inference, run_emotion,
    run_pitch;

/* ---- What the runners share ---- */

/* The subject of a task that has no scenario, for all speakers. */
struct figure plain_subject(const struct dossier *dossier, size_t system, size_t model,
                            enum task task);

/* One division's test of gaps, in one system. Both arrays have a row for each condition. */
struct gap_test {
    const struct division *division;
    const struct figure *bases;  /* [conditions][groups] */
    const double *contributions; /* [conditions][speakers]; see test_gaps */
    size_t conditions;
};

/* Adds each group's gap from the rest. A p-value allows for all the groups, conditions and
 * divisions that one system is searched in. */
vl_status add_gaps(const struct dossier *dossier, struct results *results,
                   const struct gap_test *test, enum metric metric);

#endif
