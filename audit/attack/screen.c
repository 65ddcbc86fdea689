/* Screening inverses on a sample. An inverse helps if it brings recordings nearer to some enrolled
 * speech, whoever's that is. Nothing here asks whether a match is right, so the choice cannot
 * flatter the attacker's error rate: labels only spread the sample over speakers who are enrolled.
 */
#include "audit/attack/undo.h"
#include "audit/attack/vectors.h"
#include "base/random.h"
#include "base/sizes.h"
#include "corpus/anonymise/inverses.h"
#include "metrics/statistics.h"

#include <math.h>

enum {
    SAMPLED_ONE_IN = 25, /* recordings, for the scouts; twice as many choose among their families */
    LEAST_SAMPLE = 16,
    MOST_SAMPLE = 48,
    ENROLLED_EACH = 6, /* recordings of a sampled speaker */
    NEAREST = 3        /* enrolled recordings, whose mean cosine is a recording's nearness */
};

/* Mean gains in nearness that make a family worth a closer look, and an inverse worth a pass. */
static const double FAMILY_GAIN = 0.03, INVERSE_GAIN = 0.005;

struct screen {
    struct pool pool;
    const struct dossier *dossier;
    size_t model, system;
    size_t *tests, *enrolled; /* rows of the corpora */
    size_t test_count, enrolled_count;
    struct vectors gallery; /* of the enrolled */
};

/* One version of the first few tests. `opposite` is the nearness of each one's negation, which
 * matches no speaker and so shows what chance gives. */
struct nearness {
    double direct[2 * MOST_SAMPLE], opposite[2 * MOST_SAMPLE];
};

/* Takes the speakers in a random order, and one recording of each in turn. */
static vl_status draw_sample(struct screen *screen, size_t wanted)
{
    const struct cohort *cohort = &screen->dossier->cohort;
    size_t speakers = cohort->speaker.count;
    uint32_t *order = POOL_NEW(&screen->pool, uint32_t, speakers);
    screen->tests = POOL_NEW(&screen->pool, size_t, wanted);
    screen->enrolled = POOL_NEW(&screen->pool, size_t, wanted * ENROLLED_EACH);
    if (!order || !screen->tests || !screen->enrolled)
        return VL_ERROR_MEMORY;
    for (uint32_t s = 0; s < speakers; s++)
        order[s] = s;
    uint64_t seed = seed_of(screen->dossier, STREAM_SCREENING);
    shuffle(order, speakers, seed);
    for (size_t turn = 0; screen->test_count < min_size(wanted, cohort->count); turn++) {
        for (size_t s = 0; s < speakers && screen->test_count < wanted; s++) {
            const uint32_t *own = members_of(&cohort->speaker, order[s]);
            size_t size = size_of(&cohort->speaker, order[s]);
            size_t drawn = (random_below(seed, speakers + s, size) + turn) % size;
            if (turn < size)
                screen->tests[screen->test_count++] = cohort->rows[own[drawn]];
            for (size_t i = 0; turn == 0 && i < min_size(size, ENROLLED_EACH); i++)
                screen->enrolled[screen->enrolled_count++] = cohort->rows[own[i]];
        }
    }
    return VL_OK;
}

/* Centred and of unit length, as the attacker scores them. `transform` may be NULL. */
static vl_status hear(struct screen *screen, size_t system, const size_t *rows, size_t count,
                      const struct transform *transform, struct vectors *vectors)
{
    const struct dossier *dossier = screen->dossier;
    const vl_model *model = dossier->models[screen->model];
    const float **known =
        transform ? NULL : evidence_of(dossier, screen->model, system, PART_TEST)->embeddings;
    const float **fresh = NULL;
    struct extract_options options = *dossier->running;
    options.shard = (struct shard){0};
    options.watcher = (struct watcher){0};
    options.transform = transform;
    if (!known)
        TRY(embed_rows(&screen->pool, dossier, screen->model, system, rows, count, &options,
                       &fresh));

    TRY(vectors_new(&screen->pool, count, vl_model_embedding_size(model), vectors));
    for (size_t i = 0; i < count; i++) {
        const float *values = known ? known[rows[i]] : fresh[i];
        for (size_t d = 0; values && d < vectors->columns; d++)
            vector_at(vectors, i)[d] = values[d];
    }
    if (is_standardised(dossier, screen->model))
        TRY(standardise_columns(vectors));
    centre_rows(vectors);
    normalise_rows(vectors);
    return VL_OK;
}

/* `highest` is in falling order. */
static void keep_highest(double highest[NEAREST], double value)
{
    for (int i = 0; i < NEAREST; i++) {
        double lower = fmin(value, highest[i]);
        highest[i] = fmax(value, highest[i]);
        value = lower;
    }
}

static vl_status measure_nearness(struct screen *screen, size_t count,
                                  const struct transform *transform, struct nearness *nearness)
{
    struct vectors tests;
    TRY(hear(screen, screen->system, screen->tests, count, transform, &tests));
    for (size_t t = 0; t < count; t++) {
        double direct[NEAREST] = {0}, opposite[NEAREST] = {0};
        for (size_t e = 0; e < screen->enrolled_count; e++) {
            if (screen->enrolled[e] == screen->tests[t]) /* no attacker holds its own original */
                continue;
            double cosine =
                dot(vector_at(&tests, t), vector_at(&screen->gallery, e), tests.columns);
            keep_highest(direct, cosine);
            keep_highest(opposite, -cosine);
        }
        nearness->direct[t] = mean_of(direct, NEAREST);
        nearness->opposite[t] = mean_of(opposite, NEAREST);
    }
    return VL_OK;
}

static void take_nearer(struct nearness *best, const struct nearness *other, size_t count)
{
    for (size_t t = 0; t < count; t++) {
        best->direct[t] = fmax(best->direct[t], other->direct[t]);
        best->opposite[t] = fmax(best->opposite[t], other->opposite[t]);
    }
}

/* The best of several tries is nearer by chance alone, so the opposites' gain is taken off. */
static vl_status scout(struct screen *screen, enum family family, size_t count, bool *helps)
{
    struct nearness untouched, undone;
    TRY(measure_nearness(screen, count, NULL, &untouched));
    struct nearness best = untouched;
    for (const struct inverse *inverse = inverses; inverse < inverses + INVERSE_COUNT; inverse++) {
        if (inverse->family != family || !inverse->scouts)
            continue;
        TRY(measure_nearness(screen, count, &inverse->transform, &undone));
        take_nearer(&best, &undone, count);
    }
    double gain = mean_of(best.direct, count) - mean_of(untouched.direct, count);
    double chance = mean_of(best.opposite, count) - mean_of(untouched.opposite, count);
    *helps = gain - chance >= FAMILY_GAIN;
    return VL_OK;
}

static double gain_over(const struct nearness *best, const struct nearness *other, size_t count)
{
    double sum = 0;
    for (size_t t = 0; t < count; t++)
        sum += fmax(other->direct[t] - best->direct[t], 0);
    return sum / (double)count;
}

/* Takes whichever inverse adds most to those already taken, until none adds enough. */
static vl_status choose(struct screen *screen, const bool helps[FAMILY_COUNT],
                        struct undoing *undoing)
{
    size_t count = screen->test_count;
    struct nearness best, *undone = POOL_NEW(&screen->pool, struct nearness, INVERSE_COUNT);
    if (!undone)
        return VL_ERROR_MEMORY;
    TRY(measure_nearness(screen, count, NULL, &best));
    for (size_t i = 0; i < INVERSE_COUNT; i++)
        if (helps[inverses[i].family])
            TRY(measure_nearness(screen, count, &inverses[i].transform, &undone[i]));
    for (;;) {
        size_t pick = 0;
        for (size_t i = 1; i < INVERSE_COUNT; i++)
            if (gain_over(&best, &undone[i], count) > gain_over(&best, &undone[pick], count))
                pick = i;
        if (!(gain_over(&best, &undone[pick], count) >= INVERSE_GAIN))
            return VL_OK;
        undoing->items[undoing->count++].inverse = &inverses[pick].transform;
        take_nearer(&best, &undone[pick], count);
    }
}

static vl_status run_screen(struct screen *screen, struct undoing *undoing)
{
    size_t share = screen->dossier->cohort.count / SAMPLED_ONE_IN;
    size_t count = min_size(max_size(share, LEAST_SAMPLE), MOST_SAMPLE);
    TRY(draw_sample(screen, 2 * count));
    TRY(hear(screen, ORIGINAL, screen->enrolled, screen->enrolled_count, NULL, &screen->gallery));
    bool helps[FAMILY_COUNT];
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        TRY(scout(screen, family, min_size(count, screen->test_count), &helps[family]));
    return choose(screen, helps, undoing);
}

vl_status screen_inverses(struct pool *pool, const struct dossier *dossier, size_t model,
                          size_t system, struct undoing *undoing)
{
    *undoing = (struct undoing){.items = POOL_NEW(pool, struct undone, INVERSE_COUNT)};
    struct screen screen = {.dossier = dossier, .model = model, .system = system};
    vl_status status = undoing->items ? run_screen(&screen, undoing) : VL_ERROR_MEMORY;
    pool_free(&screen.pool);
    return status;
}
