/* D_sys (Gomez-Barrero et al. 2017): how little the two classes' score histograms overlap. */
#ifndef METRICS_OVERLAP_H
#define METRICS_OVERLAP_H

#include "metrics/trials.h"

enum { D_SYS_MIN_TARGETS = 20 }; /* NaN below it */

struct d_sys {
    double trapezoid; /* as VoicePrivacy computes it: the two end bins count half */
    double sum;       /* every bin counts in full */
    double floor;     /* about what `sum` would be if the scores said nothing */
};

struct d_sys measure_d_sys(const struct trials *trials);

#endif
