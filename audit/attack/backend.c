#include "audit/attack/backend.h"

#include <math.h>
#include <string.h>

/* How far the covariance moves towards its mean variance. There are seldom more utterances than
 * dimensions, so the estimate alone would be singular. */
#define SHRINKAGE 0.5

/* Variance below this, among vectors of unit length, is rounding error. */
#define NO_VARIANCE 1e-20

vl_status span_of(struct pool *pool, const struct vectors *vectors, struct span *span)
{
    struct vectors unit;
    TRY(vectors_copy(pool, vectors, &unit));
    normalise_rows(&unit);
    *span = (struct span){unit, unit.columns};
    if (unit.rows < unit.columns) {
        TRY(gram_matrix(pool, &unit, &span->vectors));
        cholesky(&span->vectors);
    }
    return VL_OK;
}

struct moments {
    size_t *counts;        /* [classes]; a class that is held out has none */
    struct vectors centre; /* one row: the mean of all training vectors */
    struct vectors means;  /* [classes] */
    struct vectors within; /* the scatter about the class means, lower triangle */
};

static vl_status find_means(struct pool *pool, const struct vectors *all,
                            const struct training *training, struct moments *moments)
{
    size_t size = all->columns;
    if (!(moments->counts = POOL_NEW(pool, size_t, training->class_count)))
        return FAIL_MEMORY();
    TRY(vectors_new(pool, 1, size, &moments->centre));
    TRY(vectors_new(pool, training->class_count, size, &moments->means));
    for (size_t i = 0; i < training->count; i++)
        moments->counts[training->classes[i]]++;
    for (size_t i = 0; i < training->count; i++) {
        const double *vector = vector_at(all, training->rows[i]);
        uint32_t class = training->classes[i];
        add_scaled(moments->centre.values, vector, 1.0 / training->count, size);
        add_scaled(vector_at(&moments->means, class), vector, 1.0 / moments->counts[class], size);
    }
    return VL_OK;
}

static vl_status find_scatter(struct pool *pool, const struct vectors *all,
                              const struct training *training, struct moments *moments)
{
    struct vectors residuals; /* transposed: a column for each vector */
    TRY(vectors_new(pool, all->columns, training->count, &residuals));
    for (size_t i = 0; i < training->count; i++) {
        const double *vector = vector_at(all, training->rows[i]);
        const double *mean = vector_at(&moments->means, training->classes[i]);
        for (size_t d = 0; d < all->columns; d++)
            vector_at(&residuals, d)[i] = vector[d] - mean[d];
    }
    return gram_matrix(pool, &residuals, &moments->within);
}

/* Shrinks the scatter and factors it, up to a scale that no cosine sees. False if it is zero. */
static bool factor_scatter(struct vectors *within, size_t dimensions)
{
    double trace = 0;
    for (size_t d = 0; d < within->rows; d++)
        trace += vector_at(within, d)[d];
    if (trace < NO_VARIANCE)
        return false;
    for (size_t d = 0; d < within->rows; d++)
        vector_at(within, d)[d] += SHRINKAGE / (1 - SHRINKAGE) * trace / dimensions;
    cholesky(within);
    return true;
}

static void whiten(const struct moments *moments, struct vectors *vectors)
{
    for (size_t r = 0; r < vectors->rows; r++)
        add_scaled(vector_at(vectors, r), moments->centre.values, -1, vectors->columns);
    solve_rows(&moments->within, vectors);
}

/* The means of the classes that were seen, but for the last: about the centre, it depends on them.
 */
static struct vectors independent_means(const struct moments *moments)
{
    struct vectors means = {moments->means.values, 0, moments->means.columns};
    for (size_t class = 0; class < moments->means.rows; class ++)
        if (moments->counts[class] > 0)
            memmove(vector_at(&means, means.rows++), vector_at(&moments->means, class),
                    means.columns * sizeof(double));
    means.rows--;
    return means;
}

/* Replaces each vector by its coordinates in the space that the means span. That is LDA with all
 * its directions kept, as the cosine does not care which basis the space has. */
static vl_status project(struct pool *pool, const struct vectors *means, struct vectors *vectors)
{
    struct vectors lower, products;
    TRY(gram_matrix(pool, means, &lower));
    cholesky(&lower);
    TRY(vectors_new(pool, vectors->rows, means->rows, &products));
    for (size_t r = 0; r < vectors->rows; r++)
        for (size_t m = 0; m < means->rows; m++)
            vector_at(&products, r)[m] =
                dot(vector_at(vectors, r), vector_at(means, m), means->columns);
    solve_rows(&lower, &products);
    vectors->columns = products.columns;
    memcpy(vectors->values, products.values, products.rows * products.columns * sizeof(double));
    return VL_OK;
}

static vl_status fit_and_map(struct pool *pool, enum backend backend, const struct span *span,
                             const struct training *training, struct vectors *vectors, bool *fitted)
{
    struct moments moments;
    TRY(find_means(pool, &span->vectors, training, &moments));
    TRY(find_scatter(pool, &span->vectors, training, &moments));
    *fitted = factor_scatter(&moments.within, span->dimensions);
    if (!*fitted)
        return VL_OK;
    struct vectors means = independent_means(&moments);
    if (backend == BACKEND_LDA && means.rows == 0) {
        *fitted = false;
        return VL_OK;
    }
    whiten(&moments, vectors);
    if (backend != BACKEND_LDA || means.rows >= vectors->columns)
        return VL_OK;
    whiten(&moments, &means);
    return project(pool, &means, vectors);
}

vl_status backend_apply(enum backend backend, const struct span *span,
                        const struct training *training, struct vectors *vectors, bool *fitted)
{
    struct pool pool = {0};
    vl_status status = fit_and_map(&pool, backend, span, training, vectors, fitted);
    pool_free(&pool);
    return status;
}
