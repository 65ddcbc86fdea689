#include "weights/difference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The float's position among all floats; both zeros are at 0. */
static int64_t position(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(int64_t)(bits & INT32_MAX) : bits;
}

static uint32_t ulp_distance(double a, double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b) ? 0 : UINT32_MAX;
    return (uint32_t)llabs(position((float)a) - position((float)b));
}

/* The least value that half of them do not exceed, by bisection. */
static uint32_t median(const uint32_t *values, size_t count, uint32_t high)
{
    uint32_t low = 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        size_t within = 0;
        for (size_t i = 0; i < count; i++)
            within += values[i] <= middle;
        if (2 * within >= count)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

vl_status difference_measure(const double *values, const double *reference, size_t count,
                             struct difference *difference)
{
    *difference = (struct difference){0};
    uint32_t *distances = calloc(count + 1, sizeof *distances);
    if (!distances)
        return FAIL_MEMORY();
    double error_squares = 0, reference_squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(reference[i]))
            reference_squares += reference[i] * reference[i];
        if (values[i] == reference[i] || (isnan(values[i]) && isnan(reference[i])))
            continue;
        double error = isnan(values[i] - reference[i]) ? INFINITY : fabs(values[i] - reference[i]);
        error_squares += error * error;
        difference->absolute = fmax(difference->absolute, error);
        distances[i] = ulp_distance(values[i], reference[i]);
        if (distances[i] > difference->max_ulp)
            difference->max_ulp = distances[i];
    }
    difference->relative = error_squares > 0 ? sqrt(error_squares / reference_squares) : 0;
    difference->median_ulp = median(distances, count, difference->max_ulp);
    free(distances);
    return VL_OK;
}
