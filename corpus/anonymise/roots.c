/* The Aberth-Ehrlich iteration: Newton's method on all roots at once, each repelled by the others.
 * C's own complex division is a library routine whose rounding varies, hence the struct. */
#include "corpus/anonymise/roots.h"

#include "base/elementary.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_ROUNDS = 100 };

/* Convergence is cubic: after a step this small, nothing but rounding is left. */
#define LAST_STEP 1e-9

static struct root plus(struct root a, struct root b)
{
    return (struct root){a.re + b.re, a.im + b.im};
}

static struct root minus(struct root a, struct root b)
{
    return (struct root){a.re - b.re, a.im - b.im};
}

static struct root times(struct root a, struct root b)
{
    return (struct root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static double norm(struct root a)
{
    return a.re * a.re + a.im * a.im;
}

static struct root inverse(struct root a)
{
    double scale = 1 / norm(a);
    return (struct root){a.re * scale, -a.im * scale};
}

/* p / (p' - p * sum of 1 / (z[i] - z[j])) */
static struct root aberth_step(const double *a, int degree, const struct root *z, int i)
{
    struct root value = {1, 0}, slope = {0, 0}, repulsion = {0, 0};
    for (int j = 0; j < degree; j++) {
        slope = plus(times(slope, z[i]), value);
        value = plus(times(value, z[i]), (struct root){a[j + 1], 0});
        if (j != i)
            repulsion = plus(repulsion, inverse(minus(z[i], z[j])));
    }
    return times(value, inverse(minus(slope, times(value, repulsion))));
}

static void iterate(const double *a, int degree, struct root *z)
{
    /* A start that is symmetric about the real axis could never reach two real roots. */
    for (int i = 0; i < degree; i++) {
        double half_turns = (2 * i + 0.7) / degree;
        z[i] = (struct root){0.9 * fixed_cospi(half_turns), 0.9 * fixed_sinpi(half_turns)};
    }
    bool settled[MAX_DEGREE] = {false};
    for (int round = 0, moving = degree; moving > 0 && round < MAX_ROUNDS; round++) {
        for (int i = 0; i < degree; i++) {
            if (settled[i])
                continue;
            struct root step = aberth_step(a, degree, z, i);
            z[i] = minus(z[i], step);
            settled[i] = norm(step) < LAST_STEP * LAST_STEP;
            moving -= settled[i];
        }
    }
}

/* The root nearest to the mirror image of z[i]. A real one is its own, with no tolerance to set. */
static int partner(const struct root *z, int degree, int i)
{
    struct root image = {z[i].re, -z[i].im};
    int nearest = i;
    for (int j = 0; j < degree; j++)
        if (norm(minus(z[j], image)) < norm(minus(z[nearest], image)))
            nearest = j;
    return nearest;
}

int find_roots(const double *a, int degree, struct root roots[MAX_DEGREE])
{
    struct root z[MAX_DEGREE];
    iterate(a, degree, z);
    int count = 0;
    for (int i = 0; i < degree; i++) {
        int other = partner(z, degree, i);
        if (!isfinite(norm(z[i])) || partner(z, degree, other) != i)
            return -1;
        if (other >= i)
            roots[count++] = (struct root){z[i].re, other == i ? 0 : fabs(z[i].im)};
        if (other > i && z[i].im == 0)
            return -1;
    }
    return count;
}
