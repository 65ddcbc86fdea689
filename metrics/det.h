/* DET curves on one grid of false positive rates, evenly spaced in probits from 0.1% to 99.9%. */
#ifndef METRICS_DET_H
#define METRICS_DET_H

#include "metrics/bootstrap.h"

enum { DET_POINTS = 41 };

struct det_point {
    double fpr, fnr;
    double low, high; /* the 95% interval of the FNR at this FPR */
};

vl_status det_curve(const struct bootstrap *bootstrap, const struct trials *trials,
                    struct det_point curve[DET_POINTS]);

#endif
