/* models/ecapa.c has the network as inference runs it. */
#include "train/learner.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>

/* ---- Forward and backward ---- */

static struct matrix forward(const struct step *step, struct learner *net, struct matrix bands)
{
    struct matrix x = new_matrix(step->pass, bands.rows, net->first.norm.channels);
    struct matrix joined = new_matrix(step->pass, bands.rows, net->joined_channels);
    tdnn_forward(step, &net->first, bands, x);
    for (size_t i = 0, column = 0; i < net->block_count; i++, column += x.columns) {
        struct matrix y = slice_columns(joined, column, net->blocks[i].tdnn2.norm.channels);
        block_forward(step, &net->blocks[i], x, y);
        x = y;
    }
    struct matrix aggregate = new_matrix(step->pass, bands.rows, net->mfa.norm.channels);
    tdnn_forward(step, &net->mfa, joined, aggregate);
    struct matrix pooled = pooling_forward(step, &net->asp, aggregate);
    struct matrix normalised = new_like(step, pooled);
    norm_forward(step, &net->asp_bn, pooled, IDENTITY, normalised);
    return dense_forward(step, &net->fc, normalised, IDENTITY);
}

static void backward(const struct step *step, const struct learner *net, struct matrix dembeddings)
{
    struct matrix dpooled = new_like(step, net->fc.x);
    dense_backward(step, &net->fc, dembeddings, REPLACE, dpooled);
    norm_backward(step, &net->asp_bn, false, dpooled);

    size_t mark = step->pass->used, rows = net->mfa.norm.x.rows, column = net->joined_channels;
    struct matrix djoined = new_matrix(step->pass, rows, column);
    size_t joined_mark = step->pass->used;
    struct matrix daggregate = new_like(step, net->mfa.norm.x);
    pooling_backward(step, &net->asp, dpooled, daggregate);
    tdnn_backward(step, &net->mfa, daggregate, REPLACE, djoined);
    step->pass->used = joined_mark;

    /* A block's output went both to the aggregation and to the next block. */
    struct matrix dfirst = new_like(step, net->first.norm.x);
    for (size_t i = net->block_count; i-- > 0;) {
        const struct live_block *block = &net->blocks[i];
        size_t inputs = block->tdnn1.conv.linear.inputs, outputs = block->tdnn2.norm.channels;
        column -= outputs;
        block_backward(step, block, slice_columns(djoined, column, outputs),
                       i > 0 ? ACCUMULATE : REPLACE,
                       i > 0 ? slice_columns(djoined, column - inputs, inputs) : dfirst);
    }
    tdnn_backward(step, &net->first, dfirst, REPLACE, (struct matrix){0});
    step->pass->used = mark;
}

struct step_job {
    struct learner *learner;
    const struct crops *crops;
    size_t survey;
    struct update update;

    struct matrix embeddings;
    double loss, norm;
};

static void run_step(struct pass *pass, void *argument)
{
    struct step_job *job = argument;
    struct learner *learner = job->learner;
    const struct step step = {pass, job->crops->count, job->survey};
    job->embeddings = forward(&step, learner, job->crops->features);
    if (job->survey)
        return;
    job->loss = loss_forward(&step, &learner->classifier, job->embeddings, job->crops->speakers);
    backward(&step, learner, loss_backward(&step, &learner->classifier));
    job->norm = adam_update(pass, &learner->parameters, job->update);
}

static vl_status run(struct pass *pass, struct step_job *job)
{
    if (pass_run(pass, run_step, job) != VL_OK)
        return FAIL(VL_ERROR_MEMORY,
                    "out of memory: a batch of %zu crops needs %zu MiB; lower --batch",
                    job->crops->count, pass->peak >> 20);
    return VL_OK;
}

vl_status learner_survey(struct learner *learner, struct pass *pass, const struct crops *crops,
                         size_t number, struct matrix *embeddings)
{
    struct step_job job = {learner, crops, .survey = number};
    TRY(run(pass, &job));
    *embeddings = job.embeddings;
    return VL_OK;
}

vl_status learner_step(struct learner *learner, struct pass *pass, const struct crops *crops,
                       struct update update, double *loss)
{
    struct step_job job = {learner, crops, .update = update};
    TRY(run(pass, &job));
    *loss = job.loss;
    if (!isfinite(job.loss) || !isfinite(job.norm))
        return FAIL(VL_ERROR_LIMIT, DIVERGED("the %s of step %zu"),
                    isfinite(job.loss) ? "gradient" : "loss", update.number);
    return VL_OK;
}

/* ---- Setting up ---- */

static void init_dense(struct learner *learner, struct dense *dense, const struct linear *layer)
{
    dense_init(dense, &learner->parameters, layer, layer->name, LEARNED);
}

static void init_norm(struct learner *learner, struct live_norm *norm, struct batch_norm folded,
                      const char *name, size_t channels)
{
    norm_init(norm, &learner->parameters, folded, name, channels, ECAPA_NORM_EPSILON);
    learner->norms[learner->norm_count++] = norm;
}

static void init_tdnn(struct learner *learner, struct live_tdnn *live, const struct tdnn *layer,
                      enum learning learning)
{
    char name[256];
    snprintf(name, sizeof name, "%s.norm", layer->name);
    dense_init(&live->conv, &learner->parameters, &layer->conv, layer->conv.name, learning);
    init_norm(learner, &live->norm, layer->norm, name, layer->conv.outputs);
    live->taps = layer->conv.taps;
    live->dilation = layer->dilation;
    live->is_leaky = layer->is_leaky;
    live->unfolds = live->taps > 1;
}

static void init_block(struct learner *learner, struct live_block *live,
                       const struct se_res2net *block)
{
    live->scale = block->scale;
    live->branches =
        parameters_memory(&learner->parameters, block->scale - 1, sizeof *live->branches);
    init_tdnn(learner, &live->tdnn1, &block->tdnn1, LEARNED);
    for (size_t j = 0; live->branches && j < block->scale - 1; j++) {
        init_tdnn(learner, &live->branches[j], &block->branches[j], LEARNED);
        live->branches[j].unfolds = true; /* its output replaces its input */
    }
    init_tdnn(learner, &live->tdnn2, &block->tdnn2, LEARNED);
    init_dense(learner, &live->squeeze, &block->squeeze);
    init_dense(learner, &live->excite, &block->excite);
    if (block->shortcut.outputs)
        init_dense(learner, &live->shortcut, &block->shortcut);
    learner->joined_channels += block->tdnn2.conv.outputs;
}

static void init_pooling(struct learner *learner, const struct attentive_pooling *asp)
{
    struct live_pooling *live = &learner->asp;
    init_dense(learner, &live->frames, &asp->tdnn.conv);
    dense_init(&live->context, &learner->parameters, &asp->context, "asp.context", LEARNED);
    init_norm(learner, &live->norm, asp->tdnn.norm, "asp.tdnn.norm", asp->context.outputs);
    init_dense(learner, &live->conv, &asp->conv);
}

vl_status learner_init(struct learner *learner, const struct ecapa *net, size_t speakers,
                       enum learning aggregation)
{
    *learner = (struct learner){.block_count = net->block_count};
    struct parameters *all = &learner->parameters;
    size_t norms = 4;
    for (size_t i = 0; i < net->block_count; i++)
        norms += net->blocks[i].scale + 1;
    learner->norms = (struct live_norm **)parameters_memory(all, norms, sizeof(struct live_norm *));
    learner->blocks = parameters_memory(all, net->block_count, sizeof *learner->blocks);
    TRY(all->status);

    init_tdnn(learner, &learner->first, &net->first, LEARNED);
    for (size_t i = 0; i < net->block_count; i++)
        init_block(learner, &learner->blocks[i], &net->blocks[i]);
    init_tdnn(learner, &learner->mfa, &net->mfa, aggregation);
    init_pooling(learner, &net->asp);
    init_norm(learner, &learner->asp_bn, net->asp_bn, "asp_bn", net->fc.inputs);
    init_dense(learner, &learner->fc, &net->fc);
    classifier_init(&learner->classifier, all, speakers, net->fc.outputs);
    return all->status;
}

void learner_free(struct learner *learner)
{
    pool_free(&learner->parameters.pool);
}

/* Each call moves the seed on. */
static void draw_layer(const struct dense *dense, size_t inputs, uint64_t *seed)
{
    *seed = random_bits(*seed, 0);
    dense_draw(dense, 1 / sqrt((double)inputs), random_bits(*seed, 1));
}

static void draw(const struct dense *dense, uint64_t *seed)
{
    if (dense->weights)
        draw_layer(dense, dense->linear.inputs, seed);
}

void learner_draw(const struct learner *learner, uint64_t seed)
{
    draw(&learner->first.conv, &seed);
    for (size_t i = 0; i < learner->block_count; i++) {
        const struct live_block *block = &learner->blocks[i];
        draw(&block->tdnn1.conv, &seed);
        for (size_t j = 0; j < block->scale - 1; j++)
            draw(&block->branches[j].conv, &seed);
        draw(&block->tdnn2.conv, &seed);
        draw(&block->squeeze, &seed);
        draw(&block->excite, &seed);
        draw(&block->shortcut, &seed);
    }
    draw(&learner->mfa.conv, &seed);
    const struct live_pooling *asp = &learner->asp;
    size_t inputs = asp->frames.linear.inputs + asp->context.linear.inputs; /* of one layer */
    draw_layer(&asp->frames, inputs, &seed);
    draw_layer(&asp->context, inputs, &seed);
    draw(&asp->conv, &seed);
    draw(&learner->fc, &seed);
    const struct dense *rows = &learner->classifier.rows;
    dense_draw(rows, sqrt(6 / (double)(rows->linear.inputs + rows->linear.outputs)),
               random_bits(seed, 2));
}

void learner_unfold(const struct learner *learner)
{
    for (size_t i = 0; i < learner->norm_count; i++)
        norm_unfold(learner->norms[i]);
}

void learner_fold(const struct learner *learner)
{
    for (size_t i = 0; i < learner->norm_count; i++)
        norm_fold(learner->norms[i]);
}
