#include "metrics/statistics.h"

#include "base/elementary.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

enum { BISECTIONS = 56 };

double normal_cdf(double x)
{
    if (fabs(x) > 8)
        return x > 0;
    /* 1/2 + density(x) (x + x^3/3 + x^5/(3 5) + ...) */
    double sum = x, term = x;
    for (int n = 3; fabs(term) > 1e-17 * fabs(sum); n += 2) {
        term *= x * x / n;
        sum += term;
    }
    return 0.5 + sum * fixed_exp(-x * x / 2) / sqrt(2 * PI);
}

double probit(double p)
{
    double low = -8, high = 8;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(normal_cdf(middle) < p ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* For x >= 0: four halvings of the angle, then Gregory's series. */
static double arctangent(double x)
{
    for (int i = 0; i < 4; i++)
        x /= 1 + sqrt(1 + x * x);
    double sum = 0;
    for (int n = 17; n >= 1; n -= 2)
        sum = 1.0 / n - x * x * sum;
    return 16 * x * sum;
}

/* Abramowitz and Stegun 26.7.3 and 26.7.4: finite sums in the angle whose tangent is t / sqrt n. */
double student_tails(double t, size_t degrees)
{
    if (isinf(t))
        return 0;
    double tangent = fabs(t) / sqrt((double)degrees);
    double cosine_squared = 1 / (1 + tangent * tangent);
    double sum = 0, term = 1;
    for (size_t n = 2 + degrees % 2; n <= degrees; n += 2) {
        sum += term;
        term *= cosine_squared * (double)(n - 1) / (double)n;
    }
    double inside = degrees % 2 ? (arctangent(tangent) + tangent * cosine_squared * sum) * 2 / PI
                                : tangent * sqrt(cosine_squared) * sum;
    return inside > 1 ? 0 : 1 - inside;
}

double student_critical(double tails, size_t degrees)
{
    double low = 0, high = 4096;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(student_tails(middle, degrees) > tails ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

double mean_of(const double *values, size_t count)
{
    double sum = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i];
            used++;
        }
    return sum / used;
}

double deviation_of(const double *values, size_t count)
{
    double mean = mean_of(values, count), squares = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            squares += (values[i] - mean) * (values[i] - mean);
            used++;
        }
    return used > 1 ? sqrt(squares / (used - 1)) : NAN;
}

double correlation_of(const double *x, const double *y, size_t count)
{
    double used = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) { /* Welford's updates */
        if (isnan(x[i]) || isnan(y[i]))
            continue;
        double dx = x[i] - mean_x, dy = y[i] - mean_y;
        used++;
        mean_x += dx / used;
        mean_y += dy / used;
        xx += dx * (x[i] - mean_x);
        xy += dx * (y[i] - mean_y);
        yy += dy * (y[i] - mean_y);
    }
    return xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : NAN;
}

static int compare_values(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double quantile_of(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_values);
    double position = share * (double)(count - 1);
    size_t below = (size_t)position, above = below + 1 < count ? below + 1 : below;
    return values[below] + (values[above] - values[below]) * (position - (double)below);
}

/* Hoare's selection. */
void gather_highest(double *values, size_t count, size_t wanted)
{
    ptrdiff_t last = (ptrdiff_t)wanted - 1;
    for (ptrdiff_t left = 0, right = (ptrdiff_t)count - 1; last >= 0 && left < right;) {
        double pivot = values[last];
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (values[i] > pivot)
                i++;
            while (values[j] < pivot)
                j--;
            if (i <= j) {
                double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        left = j < last ? i : left;
        right = last < i ? j : right;
    }
}

void shuffle(uint32_t *items, size_t count, uint64_t seed)
{
    for (size_t i = count; i > 1; i--) {
        size_t j = random_below(seed, i, i);
        uint32_t item = items[i - 1];
        items[i - 1] = items[j];
        items[j] = item;
    }
}
