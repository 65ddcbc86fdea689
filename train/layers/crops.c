#include "train/layers/crops.h"

struct crops_job {
    const struct step *step;
    struct matrix x, weights, y;
    struct crop_epilogue epilogue;
};

/* These two leave an absent matrix absent. */
static struct matrix optional_crop(const struct step *step, struct matrix x, size_t crop)
{
    return x.data ? crop_of(step, x, crop) : x;
}

static const float *optional_row(struct matrix x, size_t row)
{
    return x.data ? row_of(x, row) : NULL;
}

static void sum_crop(void *argument, size_t crop, int thread)
{
    const struct crops_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    step->pass->kernels->sum_columns(crop_of(step, job->x, crop),
                                     optional_crop(step, job->weights, crop), NULL,
                                     row_of(job->y, crop));
}

struct matrix sum_crops(const struct step *step, struct matrix x, struct matrix weights)
{
    struct crops_job job = {step, x, weights, .y = new_matrix(step->pass, step->crops, x.columns)};
    run_tasks(step->pass, POOLING, step->crops, sum_crop, &job);
    return job.y;
}

static void finish_crop(void *argument, size_t crop, int thread)
{
    const struct crops_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    struct epilogue epilogue = {optional_row(job->epilogue.scale, crop),
                                optional_row(job->epilogue.bias, crop), job->epilogue.function,
                                .residual = optional_crop(step, job->epilogue.residual, crop)};
    step->pass->kernels->finish(crop_of(step, job->x, crop), &epilogue,
                                crop_of(step, job->y, crop));
}

void finish_crops(const struct step *step, struct matrix x, struct crop_epilogue epilogue,
                  struct matrix y)
{
    struct crops_job job = {step, x, .y = y, .epilogue = epilogue};
    run_tasks(step->pass, ELEMENTWISE, step->crops, finish_crop, &job);
}

static void differentiate_crop(void *argument, size_t crop, int thread)
{
    const struct crops_job *job = argument;
    const struct step *step = job->step;
    (void)thread;
    step->pass->kernels->through_function(job->epilogue.function, crop_of(step, job->y, crop),
                                          crop_of(step, job->x, crop));
}

void function_backward(const struct step *step, enum function function, struct matrix y,
                       struct matrix gradient)
{
    struct crops_job job = {step, gradient, .y = y, .epilogue.function = function};
    run_tasks(step->pass, ELEMENTWISE, step->crops, differentiate_crop, &job);
}

void deliver(const struct step *step, struct matrix x, enum arrival arrival, struct matrix y)
{
    elementwise(step->pass, x, arrival == ACCUMULATE ? (struct epilogue){.residual = y} : PLAIN, y);
}
