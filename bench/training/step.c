/* Our side of run.py. usage: step MODEL CROPS FRAMES SPEAKERS THREADS
 * For each line of input, takes one step of the challenge's recipe and prints its seconds. */
#include "base/clock.h"
#include "base/random.h"
#include "models/draft.h"
#include "models/model.h"
#include "train/learner.h"
#include "train/recipe.h"

#include <stdio.h>
#include <stdlib.h>

static void check(vl_status status)
{
    if (status != VL_OK) {
        fprintf(stderr, "%s\n", vl_last_error());
        exit(1);
    }
}

static struct crops noise(struct pool *pool, size_t count, size_t frames, size_t bands,
                          size_t speakers)
{
    size_t values = count * frames * bands;
    struct crops crops = {count,
                          {POOL_NEW(pool, float, values), count * frames, bands, bands},
                          POOL_NEW(pool, uint32_t, count)};
    check(crops.features.data && crops.speakers ? VL_OK : VL_ERROR_MEMORY);
    for (size_t i = 0; i < values; i++)
        crops.features.data[i] = (float)(20 * random_unit(1, i) - 10);
    for (size_t i = 0; i < count; i++)
        crops.speakers[i] = (uint32_t)random_below(2, i, speakers);
    return crops;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    size_t count = strtoul(argv[2], NULL, 10), frames = strtoul(argv[3], NULL, 10),
           speakers = strtoul(argv[4], NULL, 10);
    struct pass pass = {kernels_available(0), .threads = (int)strtol(argv[5], NULL, 10)};
    vl_model *model;
    struct draft draft;
    struct learner learner;
    struct recipe recipe;
    check(recipe_find("challenge", &recipe));
    check(model_open_seeded(argv[1], FULL_SIZE, VL_FP32, &model));
    check(draft_open(model, &draft));
    vl_model_close(model);
    const struct ecapa *net = ecapa_of(&draft.network);
    check(learner_init(&learner, net, speakers, recipe.aggregation));
    learner_draw(&learner, 0);
    struct crops crops = noise(&draft.pool, count, frames, net->fbank.bands, speakers);

    char line[16];
    for (size_t step = 1; fgets(line, sizeof line, stdin); step++) {
        double start = clock_seconds(), loss;
        check(learner_step(&learner, &pass, &crops, recipe_update(&recipe, step, step), &loss));
        printf("%f\n", clock_seconds() - start);
        fflush(stdout);
    }
    pass_free(&pass);
    learner_free(&learner);
    draft_close(&draft);
    return 0;
}
