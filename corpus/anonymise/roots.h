/* The roots of a real polynomial, from + - * / alone and so the same on every CPU. */
#ifndef CORPUS_ANONYMISE_ROOTS_H
#define CORPUS_ANONYMISE_ROOTS_H

enum { MAX_DEGREE = 20 };

struct root {
    double re, im;
};

/* Solves z^degree + a[1] z^(degree - 1) + ... + a[degree] = 0, for roots near the unit disc.
 * Gives each real root with im exactly 0, and of each conjugate pair the one with im > 0. Returns
 * how many that makes, or -1 if they cannot be paired. */
int find_roots(const double *a, int degree, struct root roots[MAX_DEGREE]);

#endif
