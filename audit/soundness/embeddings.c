/* Finds crowds: three or more embeddings, of several speakers, that point the same way. Sorting by
 * one projection brings the members of a crowd together, so the cost is not quadratic. */
#include "audit/soundness/faults.h"
#include "base/random.h"
#include "metrics/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_CROWD = 3,
    PATIENCE = 32, /* misses in a row that end the search for a crowd */
    ROOMY_SIZE = 8 /* with fewer values, vectors come close by chance */
};

/* Distances between unit vectors: what rounding gives, and a share of the originals' usual one. */
static const double ROUNDING = 1e-6, CLOSE_SHARE = 0.02, CLOSE_WITHOUT_ORIGINALS = 1e-3;

struct point {
    size_t row;
    double scale;      /* to unit length */
    double projection; /* of the unit vector */
};

struct cloud {
    struct embedded embedded;
    struct point *points;
    size_t count;
};

static vl_status cloud_of(struct pool *pool, struct embedded embedded, struct cloud *cloud)
{
    *cloud = (struct cloud){embedded, POOL_NEW(pool, struct point, embedded.corpus->count), 0};
    if (!cloud->points)
        return VL_ERROR_MEMORY;
    for (size_t row = 0; embedded.rows && row < embedded.corpus->count; row++) {
        const float *values = embedded.rows[row];
        if (!values || embedded.corpus->utterances[row].bad)
            continue;
        double square = 0, projection = 0;
        for (size_t d = 0; d < embedded.size; d++) {
            square += (double)values[d] * values[d];
            projection += values[d] * (random_unit(0, d) - 0.5);
        }
        double scale = square > 0 ? 1 / sqrt(square) : 0;
        cloud->points[cloud->count++] = (struct point){row, scale, projection * scale};
    }
    return VL_OK;
}

static double distance(const struct cloud *cloud, const struct point *a, const struct point *b)
{
    const float *x = cloud->embedded.rows[a->row], *y = cloud->embedded.rows[b->row];
    double square = 0;
    for (size_t d = 0; d < cloud->embedded.size; d++) {
        double gap = x[d] * a->scale - y[d] * b->scale;
        square += gap * gap;
    }
    return sqrt(square);
}

static vl_status find_tolerance(struct pool *pool, struct embedded originals, double *tolerance)
{
    struct cloud cloud;
    TRY(cloud_of(pool, originals, &cloud));
    size_t half = cloud.count / 2;
    double *distances = POOL_NEW(pool, double, half);
    if (!distances)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < half; i++)
        distances[i] = distance(&cloud, &cloud.points[i], &cloud.points[half + i]);
    *tolerance = half > 0 ? fmax(CLOSE_SHARE * quantile_of(distances, half, 0.5), ROUNDING)
                          : CLOSE_WITHOUT_ORIGINALS;
    return VL_OK;
}

static int compare_points(const void *a, const void *b)
{
    const struct point *x = a, *y = b;
    if (x->projection != y->projection)
        return x->projection > y->projection ? 1 : -1;
    return (x->row > y->row) - (x->row < y->row);
}

/* Gives the points close to the one at `first`, itself included, and their number. */
static size_t gather(const struct cloud *cloud, size_t first, double tolerance, bool *taken,
                     size_t *rows)
{
    size_t size = 0;
    for (size_t i = first, misses = 0; i < cloud->count && misses < PATIENCE; i++) {
        if (taken[i] || distance(cloud, &cloud->points[first], &cloud->points[i]) > tolerance) {
            misses++;
            continue;
        }
        taken[i] = true;
        rows[size++] = cloud->points[i].row;
        misses = 0;
    }
    return size;
}

/* A synthesiser may rightly give one sound for the same words, unless they are all that is said:
 * then nothing shows that it listened. */
static bool is_crowd(const struct cloud *cloud, const size_t *rows, size_t size)
{
    const struct utterance *all = cloud->embedded.corpus->utterances, *first = &all[rows[0]];
    bool one_speaker = true, one_text = first->text[0] && size < cloud->count;
    for (size_t i = 1; i < size; i++) {
        one_speaker &= strcmp(all[rows[i]].speaker, first->speaker) == 0;
        one_text &= strcmp(all[rows[i]].text, first->text) == 0;
    }
    return size >= LEAST_CROWD && !one_speaker && !one_text;
}

static vl_status find_crowds(struct pool *scratch, struct embedded originals,
                             struct embedded checked, struct fault *faults)
{
    double tolerance = ROUNDING;
    if (checked.size >= ROOMY_SIZE)
        TRY(find_tolerance(scratch, originals, &tolerance));
    struct cloud cloud;
    TRY(cloud_of(scratch, checked, &cloud));
    bool *taken = POOL_NEW(scratch, bool, cloud.count);
    size_t *rows = POOL_NEW(scratch, size_t, cloud.count);
    if (!taken || !rows)
        return VL_ERROR_MEMORY;
    qsort(cloud.points, cloud.count, sizeof *cloud.points, compare_points);
    for (size_t first = 0; first < cloud.count; first++) {
        size_t size = taken[first] ? 0 : gather(&cloud, first, tolerance, taken, rows);
        if (size > 0 && is_crowd(&cloud, rows, size))
            for (size_t i = 0; i < size; i++)
                faults[rows[i]] = (struct fault){.kind = FAULT_ALIKE, .gravity = (double)size};
    }
    return VL_OK;
}

vl_status check_embeddings(struct pool *pool, struct embedded originals, struct embedded checked,
                           struct damage *damage)
{
    struct pool scratch = {0};
    struct fault *faults = POOL_NEW(&scratch, struct fault, checked.corpus->count);
    vl_status status = faults ? find_crowds(&scratch, originals, checked, faults) : VL_ERROR_MEMORY;
    if (status == VL_OK)
        status = sum_up_faults(pool, checked.corpus, faults, damage);
    pool_free(&scratch);
    return status;
}
