/* The attackers' linear algebra, in double. Every sum is one dot product in one fixed order, so
 * the bits do not depend on the CPU. */
#ifndef AUDIT_ATTACK_VECTORS_H
#define AUDIT_ATTACK_VECTORS_H

#include "base/pool.h"

struct vectors {
    double *values; /* [rows][columns] */
    size_t rows, columns;
};

static inline double *vector_at(const struct vectors *vectors, size_t row)
{
    return vectors->values + row * vectors->columns;
}

/* All zero. */
vl_status vectors_new(struct pool *pool, size_t rows, size_t columns, struct vectors *vectors);
vl_status vectors_copy(struct pool *pool, const struct vectors *source, struct vectors *copy);

double dot(const double *a, const double *b, size_t size);

/* sum += factor * x */
void add_scaled(double *sum, const double *x, double factor, size_t size);

/* Scales each row to unit length. A zero row stays zero. */
void normalise_rows(struct vectors *vectors);

/* The same, and then takes the rows' mean from each. */
void centre_rows(struct vectors *vectors);

/* Gives each column zero mean and unit deviation. A constant column becomes zero. */
vl_status standardise_columns(struct vectors *vectors);

/* The lower triangle of x x'. */
vl_status gram_matrix(struct pool *pool, const struct vectors *x, struct vectors *gram);

/* Replaces the lower triangle of a positive semi-definite A by L, with L L' = A. Where a row
 * depends on earlier ones, its column of L is zero. */
void cholesky(struct vectors *square);

/* Replaces each row x by the y with L y = x, and 0 where L's diagonal is. */
void solve_rows(const struct vectors *lower, struct vectors *x);

#endif
