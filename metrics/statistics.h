/* Distributions and summaries, with the same bits on every CPU. */
#ifndef METRICS_STATISTICS_H
#define METRICS_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* The standard normal distribution function, and its inverse for 0 < p < 1. */
double normal_cdf(double x);
double probit(double p);

/* The probability that Student's t lies further than `t` from 0, and its inverse. */
double student_tails(double t, size_t degrees);
double student_critical(double tails, size_t degrees);

/* These three leave out NaNs, and give NaN when too little is left. */
double mean_of(const double *values, size_t count);
double deviation_of(const double *values, size_t count);               /* divisor n - 1 */
double correlation_of(const double *x, const double *y, size_t count); /* Pearson's */

/* Sorts the values, none NaN, and interpolates at position share * (count - 1). */
double quantile_of(double *values, size_t count, double share);

/* Moves the `wanted` highest values, none NaN, to the front, in no particular order. */
void gather_highest(double *values, size_t count, size_t wanted);

/* Puts the items in a random order. */
void shuffle(uint32_t *items, size_t count, uint64_t seed);

#endif
