/* Error rates and detection costs. Rates are fractions. Each function is a pass over the trials. */
#ifndef METRICS_DETECTION_H
#define METRICS_DETECTION_H

#include "metrics/trials.h"

/* The toolkits disagree about an EER that falls between two operating points. */
enum eer_variant {
    EER_INTERPOLATED, /* where the line between them crosses FPR = FNR; the default */
    EER_ROCCH,        /* the same on the ROC's convex hull */
    EER_SPEECHBRAIN,  /* the mean of the rates at the nearer point; VoicePrivacy 2024 uses it */
    EER_BT4VT,        /* the larger of the rates at the nearer point */
    EER_KALDI,        /* the FNR at the first target past the crossing; it ignores weights */
    EER_PYANNOTE,     /* the mean of all four rates at the corners on either side */
    EER_VARIANTS
};

/* "interpolated", "rocch", "speechbrain", "bt4vt", "kaldi", "pyannote" */
extern const char *const eer_variant_names[EER_VARIANTS];
vl_status find_eer_variant(const char *name, enum eer_variant *variant);

/* Never folded: it exceeds 0.5 when targets score lower. Only EER_ROCCH allocates and can fail. */
vl_status equal_error_rate(const struct trials *trials, enum eer_variant variant, double *eer);

/* The operating point at which FPR and FNR are nearest; the lowest of several. */
struct operating_point eer_point(const struct trials *trials);

/* The first position of a sweep at which FPR <= FNR. */
struct sweep sweep_to_eer(const struct trials *trials);

struct costs {
    double target_prior, false_positive, false_negative;
};

#define DEFAULT_COSTS ((struct costs){0.05, 1, 1}) /* bt4vt's */
#define BALANCED_COSTS ((struct costs){0.5, 1, 1})

double detection_cost(struct costs costs, struct operating_point point);

/* The cost of accepting or of rejecting everything, whichever is less: what normalises a cost. */
double trivial_cost(struct costs costs);

/* The operating point of minDCF; the lowest of several. */
struct operating_point min_cost_point(const struct trials *trials, struct costs costs);

#endif
