/* The cosine after a back end. Without other speakers to fit on, it is cross-fitted: the speakers
 * are dealt into folds, and the pairs between two folds are scored by a fit on all the others. So
 * every pair gets a score, and neither of its speakers was in the fit.
 *
 * All vectors are rows of one span: the cohort's tests, then its enrolments where those are other
 * audio, then the other speakers' vectors if there are any. */
#include "audit/attack/attack.h"

#include "audit/attack/backend.h"
#include "base/parallel.h"
#include "metrics/statistics.h"

#include <stdlib.h>
#include <string.h>

struct fitting {
    struct attempt *attempt;
    const struct settings *settings;
    const struct cohort *cohort, *others; /* NULL if there are none */
    struct vectors other_vectors;
    struct span span;
    size_t own_rows;   /* those of the cohort: one or two for each utterance */
    uint32_t *fold_of; /* [speakers] */
};

/* One back end, which scores the pairs between folds a and b. */
struct fit {
    const struct fitting *fitting;
    uint32_t a, b;
    bool fitted;
    vl_status status;
};

static bool is_held_out(const struct fit *fit, size_t speaker)
{
    uint32_t fold = fit->fitting->fold_of[speaker];
    return fit->fitting->others || fold == fit->a || fold == fit->b;
}

/* A pair within fold x is scored by the fit that holds out x and x + 1. */
static bool belongs_to_fit(const void *user, uint32_t speaker, uint32_t test)
{
    const struct fit *fit = user;
    const struct fitting *fitting = fit->fitting;
    uint32_t x = fitting->fold_of[speaker], y = fitting->fold_of[fitting->cohort->speaker.of[test]];
    if (x == y)
        y = (x + 1) % fitting->settings->folds;
    return (x == fit->a && y == fit->b) || (x == fit->b && y == fit->a);
}

static vl_status choose_training(struct pool *pool, const struct fit *fit,
                                 struct training *training)
{
    const struct fitting *fitting = fit->fitting;
    const struct cohort *others = fitting->others;
    const struct cohort *from = others ? others : fitting->cohort;
    bool by_speaker = fitting->attempt->trait == TRAIT_SPEAKER;
    size_t first = others ? fitting->own_rows : 0, end = fitting->span.vectors.rows;
    uint32_t *rows = POOL_NEW(pool, uint32_t, end), *classes = POOL_NEW(pool, uint32_t, end);
    if (!rows || !classes)
        return FAIL_MEMORY();

    *training =
        (struct training){rows, classes, 0, by_speaker ? from->speaker.count : from->accent.count};
    for (size_t row = first; row < end; row++) {
        uint32_t speaker = from->speaker.of[(row - first) % from->count];
        uint32_t class = by_speaker ? speaker : from->accent.of[speaker];
        if (class != NO_GROUP && (others || !is_held_out(fit, speaker))) {
            rows[training->count] = row;
            classes[training->count++] = class;
        }
    }
    return VL_OK;
}

static vl_status fit_and_score(struct pool *pool, struct fit *fit)
{
    const struct fitting *fitting = fit->fitting;
    const struct cohort *cohort = fitting->cohort;
    const struct vectors *all = &fitting->span.vectors;
    struct training training;
    TRY(choose_training(pool, fit, &training));

    struct vectors held, mapped;
    TRY(vectors_new(pool, fitting->own_rows, all->columns, &held));
    held.rows = 0;
    for (size_t row = 0; row < fitting->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&held, held.rows++), vector_at(all, row), 1, all->columns);
    TRY(backend_apply(fitting->settings->backend, &fitting->span, &training, &held, &fit->fitted));
    if (!fit->fitted)
        return VL_OK;

    TRY(vectors_new(pool, fitting->own_rows, held.columns, &mapped));
    for (size_t row = 0, next = 0; row < fitting->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&mapped, row), vector_at(&held, next++), 1, held.columns);
    struct sides sides = {
        .enrol = {vector_at(&mapped, mapped.rows - cohort->count), cohort->count, held.columns},
        .test = {mapped.values, cohort->count, held.columns}};
    return score_cosine(&sides, fitting->others ? NULL : belongs_to_fit, fit, 1,
                        &fitting->attempt->card);
}

static void run_fit(void *fits, size_t index, int thread)
{
    (void)thread;
    struct fit *fit = (struct fit *)fits + index;
    struct pool pool = {0};
    fit->status = fit_and_score(&pool, fit);
    pool_free(&pool);
}

struct seat {
    uint32_t accent, sex, lot, speaker;
};

static int by_seat(const void *first, const void *second)
{
    const struct seat *a = first, *b = second;
    if (a->accent != b->accent)
        return a->accent < b->accent ? -1 : 1;
    if (a->sex != b->sex)
        return a->sex < b->sex ? -1 : 1;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

/* At random, but with each accent and sex spread evenly over the folds. */
static vl_status deal_folds(struct pool *pool, struct fitting *fitting)
{
    const struct cohort *cohort = fitting->cohort;
    size_t speakers = cohort->speaker.count;
    struct seat *seats = POOL_NEW(pool, struct seat, speakers);
    uint32_t *lots = POOL_NEW(pool, uint32_t, speakers);
    fitting->fold_of = POOL_NEW(pool, uint32_t, speakers);
    if (!seats || !lots || !fitting->fold_of)
        return FAIL_MEMORY();
    for (uint32_t s = 0; s < speakers; s++)
        lots[s] = s;
    shuffle(lots, speakers, seed_of(fitting->attempt->dossier, STREAM_FOLDS));
    for (uint32_t s = 0; s < speakers; s++)
        seats[s] = (struct seat){cohort->accent.of[s], cohort->sex.of[s], lots[s], s};
    qsort(seats, speakers, sizeof *seats, by_seat);
    for (size_t i = 0; i < speakers; i++)
        fitting->fold_of[seats[i].speaker] = i % fitting->settings->folds;
    return VL_OK;
}

static void stack_below(struct vectors *stack, const struct vectors *rows)
{
    memcpy(vector_at(stack, stack->rows), rows->values,
           rows->rows * rows->columns * sizeof(double));
    stack->rows += rows->rows;
}

static vl_status gather_vectors(struct pool *pool, const struct sides *sides,
                                struct fitting *fitting)
{
    const struct vectors *others = &fitting->other_vectors;
    struct vectors stack;
    TRY(vectors_new(pool, 2 * sides->test.rows + others->rows, sides->test.columns, &stack));
    stack.rows = 0;
    stack_below(&stack, &sides->test);
    if (has_two_sides(sides))
        stack_below(&stack, &sides->enrol);
    fitting->own_rows = stack.rows;
    if (fitting->others)
        stack_below(&stack, others);
    return span_of(pool, &stack, &fitting->span);
}

static vl_status run_fits(struct pool *pool, const struct sides *sides, struct fitting *fitting)
{
    TRY(gather_vectors(pool, sides, fitting));
    TRY(deal_folds(pool, fitting));
    size_t folds = fitting->others ? 2 : fitting->settings->folds, count = 0;
    struct fit *fits = POOL_NEW(pool, struct fit, folds * folds);
    if (!fits)
        return FAIL_MEMORY();
    for (uint32_t a = 0; a < folds; a++)
        for (uint32_t b = a + 1; b < folds; b++)
            fits[count++] = (struct fit){.fitting = fitting, .a = a, .b = b};
    parallel_for(fitting->attempt->dossier->running->threads, count, run_fit, fits);

    for (size_t i = 0; i < count; i++) {
        if (fits[i].status != VL_OK)
            return FAIL_MEMORY(); /* the only way to fail, and the message is another thread's */
        if (!fits[i].fitted)
            fitting->attempt->missing = "too little varied speech to fit a back end on";
    }
    return VL_OK;
}

static vl_status score(struct pool *scratch, struct attempt *attempt)
{
    const struct dossier *dossier = attempt->dossier;
    struct fitting fitting = {attempt, dossier->settings, .cohort = &dossier->cohort};
    struct sides sides;
    struct cohort others;
    TRY(sides_of(scratch, attempt, false, &sides)); /* a back end centres and scales by itself */
    if (!attempt->missing && dossier->settings->systems[attempt->system].corpora[PART_FIT]) {
        const struct evidence *evidence =
            evidence_of(dossier, attempt->model, attempt->system, PART_FIT);
        if (!evidence->embeddings) {
            attempt->missing = "no embeddings of the speakers to fit on";
            return VL_OK;
        }
        TRY(cohort_from(scratch, &dossier->corpora[attempt->system][PART_FIT], &others));
        TRY(vectors_of(scratch, &others, evidence, false, &fitting.other_vectors));
        fitting.others = &others;
    }
    return attempt->missing ? VL_OK : run_fits(scratch, &sides, &fitting);
}

/* On the originals it is the control of its own results elsewhere. */
static bool applies(const struct attempt *attempt)
{
    return !is_retrained(attempt) &&
           (attempt->scenario == SCENARIO_SEMI || attempt->scenario == SCENARIO_ORIGINAL) &&
           attempt->dossier->settings->backend != BACKEND_NONE;
}

const struct attack fitted_attack = {.applies = applies, .score = score};
