/* The one place that decides whether a system gives speakers away. docs/audit.md defines the three
 * verdicts. Each is a row of SHEET_VERDICTS: a copy of the figure that it rests on. */
#ifndef RESULTS_VERDICT_H
#define RESULTS_VERDICT_H

#include "results/results.h"

/* "Not recognised" needs an interval this close to chance, and the originals' further off. */
#define CHANCE_BAND 0.1

/* A verdict's `label`: whether its figure can be taken at face value, however wide its interval. */
#define CONTROLS_PASSED "passed"
#define CONTROLS_FAILED "failed"

/* What an EER's interval shows, if the attackers and the output can be trusted. */
enum verdict verdict_of_eer(double low, double high);

/* Bars every reassuring verdict and privacy rule for a system, or with NULL for all of them.
 * `cause` is whole sentences: the fault, and what to do. */
void add_doubt(struct results *results, const char *system, const char *cause);

/* Adds a system's verdict for each privacy task and group, once figures and doubts are complete. */
void add_verdicts(struct results *results, const char *system);

/* For results of 0.1.0, which has no verdicts and checked no output: none of them reassures. */
void add_late_verdicts(struct results *results);

/* Why a figure that looks private proves nothing; `cause` is NULL if it can be believed. */
struct objection {
    const char *cause, *remedy;
};

/* The output must be sound, and the models that attacked it must clearly pass `bound` on the
 * original speech: fall below it with an EER, or rise above it with any other metric. */
struct objection objection_to(struct results *results, const struct figure *figure, double bound);

/* The best that those models did on the original speech; &no_figure if none was scored there. */
const struct figure *control_of(struct figures all, const struct figure *figure);

#endif
