/* How far one array of numbers lies from another. */
#ifndef WEIGHTS_DIFFERENCE_H
#define WEIGHTS_DIFFERENCE_H

#include "base/status.h"

#include <stdint.h>

/* A NaN equals only a NaN, and is infinitely far from anything else. */
struct difference {
    double absolute;              /* the largest of any element */
    double relative;              /* the L2 norm of the difference over that of the reference */
    uint32_t median_ulp, max_ulp; /* steps between floats, with both sides rounded to float */
};

vl_status difference_measure(const double *values, const double *reference, size_t count,
                             struct difference *difference);

#endif
