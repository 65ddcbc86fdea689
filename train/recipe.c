#include "train/recipe.h"

#include "models/waveform.h"

#include <math.h>
#include <strings.h>

enum { WARM_UP_STEPS = 10, HALF_CYCLE = 65000 };

static const double LEAST_CYCLIC_RATE = 1e-8;

static const struct recipe recipes[] = {
    {
        .name = "fine-tune",
        .aggregation = FROZEN,
        .epochs = 2,
        .batch = 16,
        .crop_samples = 2 * MODEL_RATE,
        .uses_short = true,
        .schedule = RISE_THEN_FALL,
        .rate = 3e-4,
        .max_norm = 5,
        .held_out = USUAL_HELD_OUT,
    },
    {
        /* VoicePrivacy 2024 asks for clipping, but its SpeechBrain clips zeroed gradients. */
        .name = "challenge",
        .from_scratch = true,
        .aggregation = LEARNED,
        .epochs = 10,
        .batch = 256,
        .crop_samples = 3 * MODEL_RATE,
        .schedule = TRIANGULAR,
        .rate = 0.01,
        .decay = 2e-6,
        .max_norm = INFINITY,
        .held_out = USUAL_HELD_OUT,
    },
};

vl_status recipe_find(const char *name, struct recipe *recipe)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        if (!name || strcasecmp(name, recipes[i].name) == 0) {
            *recipe = recipes[i];
            return VL_OK;
        }
    }
    return FAIL(VL_ERROR_ARGUMENT, "there is no recipe '%s'; choose fine-tune or challenge", name);
}

static double rate_at(const struct recipe *recipe, size_t number, size_t steps)
{
    if (recipe->schedule == TRIANGULAR) {
        double height = 1 - fabs((double)(number % (2 * HALF_CYCLE)) / HALF_CYCLE - 1);
        return LEAST_CYCLIC_RATE + (recipe->rate - LEAST_CYCLIC_RATE) * height;
    }
    return recipe->rate *
           fmin((double)number / WARM_UP_STEPS, (double)(steps + 1 - number) / (double)steps);
}

struct update recipe_update(const struct recipe *recipe, size_t number, size_t steps)
{
    return (struct update){number, rate_at(recipe, number, steps), recipe->decay, recipe->max_norm};
}
