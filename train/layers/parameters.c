#include "train/layers/parameters.h"

#include "base/elementary.h"

#include <math.h>

/* It decides the order of the norm's sum. */
enum { VALUES_PER_TASK = 1 << 14 };

static const double BETA1 = 0.9, BETA2 = 0.999, EPSILON = 1e-8, NORM_EPSILON = 1e-6;

static void *allocated(struct parameters *all, void *memory)
{
    if (!memory)
        all->status = VL_ERROR_MEMORY;
    return memory;
}

void *parameters_memory(struct parameters *all, size_t count, size_t size)
{
    return all->status == VL_OK ? allocated(all, pool_alloc(&all->pool, count, size)) : NULL;
}

static float *new_values(struct parameters *all, size_t count)
{
    return parameters_memory(all, round_up(count, PANEL), sizeof(float));
}

static bool append(struct parameters *all, const char *module, const char *member,
                   struct parameter item)
{
    struct parameter *items =
        allocated(all, pool_grow(&all->pool, all->items, all->count, sizeof *items));
    item.name = allocated(all, pool_printf(&all->pool, "%s.%s", module, member));
    if (all->status != VL_OK)
        return false;
    all->items = items;
    items[all->count++] = item;
    return true;
}

float *add_parameter(struct parameters *all, const char *module, const char *member, float *values,
                     size_t count)
{
    struct parameter item = {.count = round_up(count, PANEL)};
    item.values = values;
    item.gradient = new_values(all, count);
    item.mean = new_values(all, count);
    item.square = new_values(all, count);
    return append(all, module, member, item) ? item.gradient : NULL;
}

float *add_statistic(struct parameters *all, const char *module, const char *member, size_t count)
{
    struct parameter item = {.count = round_up(count, PANEL), .values = new_values(all, count)};
    return append(all, module, member, item) ? item.values : NULL;
}

/* A task's part of one parameter. */
struct piece {
    struct parameter part;
    double squares; /* of its gradient */
};

struct update_job {
    const struct kernels *kernels;
    struct piece *pieces;
    struct adam_step step;
};

/* Returns how many there are. Without `pieces` it only counts. */
static size_t cut_into_pieces(const struct parameters *all, struct piece *pieces)
{
    size_t count = 0;
    for (const struct parameter *item = all->items; item < all->items + all->count; item++)
        for (size_t at = 0; item->gradient && at < item->count; at += VALUES_PER_TASK, count++)
            if (pieces)
                pieces[count].part = (struct parameter){
                    item->name,        min_size(VALUES_PER_TASK, item->count - at),
                    item->values + at, item->gradient + at,
                    item->mean + at,   item->square + at};
    return count;
}

static void square_piece(void *argument, size_t index, int thread)
{
    const struct update_job *job = argument;
    (void)thread;
    struct piece *piece = &job->pieces[index];
    struct matrix gradient = {piece->part.gradient, piece->part.count / PANEL, PANEL, PANEL};
    float lanes[PANEL];
    job->kernels->sum_columns(gradient, gradient, NULL, lanes);
    piece->squares = 0;
    for (size_t i = 0; i < PANEL; i++)
        piece->squares += lanes[i];
}

static void update_piece(void *argument, size_t index, int thread)
{
    const struct update_job *job = argument;
    (void)thread;
    const struct parameter *part = &job->pieces[index].part;
    job->kernels->adam(&job->step, part->gradient, part->count, part->mean, part->square,
                       part->values);
}

/* How much of a moving average that began at zero has built up. */
static double built_up(double beta, size_t steps)
{
    return 1 - fixed_exp((double)steps * fixed_log(beta));
}

double adam_update(struct pass *pass, const struct parameters *all, struct update update)
{
    size_t count = cut_into_pieces(all, NULL);
    struct update_job job = {pass->kernels, .pieces = new_bytes(pass, count * sizeof *job.pieces)};
    if (pass->is_rehearsal)
        return 0;
    cut_into_pieces(all, job.pieces);
    run_tasks(pass, ELEMENTWISE, count, square_piece, &job);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += job.pieces[i].squares;
    double norm = sqrt(squares);

    job.step = (struct adam_step){
        .clip = (float)fmin(1, update.max_norm / (norm + NORM_EPSILON)),
        .decay = (float)update.decay,
        .rate = (float)(update.rate / built_up(BETA1, update.number)),
        .root_gain = (float)(1 / sqrt(built_up(BETA2, update.number))),
        .epsilon = (float)EPSILON,
        .mean_share = (float)(1 - BETA1),
        .square_share = (float)(1 - BETA2),
    };
    if (isfinite(norm))
        run_tasks(pass, ELEMENTWISE, count, update_piece, &job);
    return norm;
}
