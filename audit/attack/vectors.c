#include "audit/attack/vectors.h"

#include <math.h>
#include <string.h>

/* Rows that are worked on together, so that they stay in cache while the others stream past. */
enum { BLOCK = 16 };

/* A pivot this small beside its diagonal entry is rounding error. */
#define DEPENDENT 1e-12

vl_status vectors_new(struct pool *pool, size_t rows, size_t columns, struct vectors *vectors)
{
    *vectors = (struct vectors){pool_alloc(pool, rows, columns * sizeof(double)), rows, columns};
    return vectors->values ? VL_OK : FAIL_MEMORY();
}

vl_status vectors_copy(struct pool *pool, const struct vectors *source, struct vectors *copy)
{
    TRY(vectors_new(pool, source->rows, source->columns, copy));
    memcpy(copy->values, source->values, source->rows * source->columns * sizeof(double));
    return VL_OK;
}

/* Eight running sums, written out so that compilers keep them in vector registers. */
double dot(const double *a, const double *b, size_t size)
{
    double s[8] = {0};
    for (; size >= 8; a += 8, b += 8, size -= 8) {
        s[0] += a[0] * b[0], s[1] += a[1] * b[1], s[2] += a[2] * b[2], s[3] += a[3] * b[3];
        s[4] += a[4] * b[4], s[5] += a[5] * b[5], s[6] += a[6] * b[6], s[7] += a[7] * b[7];
    }
    double sum = 0;
    for (size_t i = 0; i < 8; i++)
        sum += s[i];
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

void add_scaled(double *sum, const double *x, double factor, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum[i] += factor * x[i];
}

void normalise_rows(struct vectors *vectors)
{
    for (size_t r = 0; r < vectors->rows; r++) {
        double *row = vector_at(vectors, r), length = sqrt(dot(row, row, vectors->columns));
        for (size_t c = 0; length > 0 && c < vectors->columns; c++)
            row[c] /= length;
    }
}

void centre_rows(struct vectors *vectors)
{
    normalise_rows(vectors);
    for (size_t d = 0; d < vectors->columns; d++) {
        double mean = 0;
        for (size_t r = 0; r < vectors->rows; r++)
            mean += vector_at(vectors, r)[d] / (double)vectors->rows;
        for (size_t r = 0; r < vectors->rows; r++)
            vector_at(vectors, r)[d] -= mean;
    }
}

vl_status standardise_columns(struct vectors *vectors)
{
    size_t rows = vectors->rows, columns = vectors->columns;
    struct pool pool = {0};
    double *sums = POOL_NEW(&pool, double, 2 * columns);
    if (!sums)
        return FAIL_MEMORY();
    double *squares = sums + columns;

    for (size_t r = 0; r < rows; r++)
        add_scaled(sums, vector_at(vectors, r), 1, columns);
    for (size_t r = 0; r < rows; r++) {
        double *row = vector_at(vectors, r);
        for (size_t c = 0; c < columns; c++) {
            row[c] -= sums[c] / rows;
            squares[c] += row[c] * row[c];
        }
    }
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c++)
            if (squares[c] > 0)
                vector_at(vectors, r)[c] /= sqrt(squares[c] / rows);
    pool_free(&pool);
    return VL_OK;
}

static size_t block_end(size_t first, size_t rows)
{
    return first + BLOCK < rows ? first + BLOCK : rows;
}

vl_status gram_matrix(struct pool *pool, const struct vectors *x, struct vectors *gram)
{
    TRY(vectors_new(pool, x->rows, x->rows, gram));
    for (size_t first = 0; first < x->rows; first += BLOCK)
        for (size_t j = 0, end = block_end(first, x->rows); j < end; j++)
            for (size_t i = j > first ? j : first; i < end; i++)
                vector_at(gram, i)[j] = dot(vector_at(x, i), vector_at(x, j), x->columns);
    return VL_OK;
}

/* One step of forward substitution: x[j], given x[0] to x[j - 1] and row j of L. */
static void substitute(const double *lower, size_t j, double *x)
{
    x[j] = lower[j] > 0 ? (x[j] - dot(x, lower, j)) / lower[j] : 0;
}

void cholesky(struct vectors *square)
{
    for (size_t first = 0; first < square->rows; first += BLOCK) {
        for (size_t j = 0, end = block_end(first, square->rows); j < end; j++) {
            double *row = vector_at(square, j);
            if (j >= first) {
                double pivot = row[j] - dot(row, row, j);
                row[j] = pivot > DEPENDENT * row[j] ? sqrt(pivot) : 0;
            }
            for (size_t i = j >= first ? j + 1 : first; i < end; i++)
                substitute(row, j, vector_at(square, i));
        }
    }
}

void solve_rows(const struct vectors *lower, struct vectors *x)
{
    for (size_t first = 0; first < x->rows; first += BLOCK)
        for (size_t j = 0, end = block_end(first, x->rows); j < lower->rows; j++)
            for (size_t i = first; i < end; i++)
                substitute(vector_at(lower, j), j, vector_at(x, i));
}
