/* The attacker with a back end. All its vectors are rows of one span: the cohort's tests, then its
 * enrolments where those are other audio, then the other speakers' vectors if there are any. */
#include "audit/attack/scoring.h"

#include "base/parallel.h"
#include "metrics/statistics.h"

#include <stdlib.h>
#include <string.h>

struct attack {
    const struct cohort *cohort;
    const struct fitting *fitting;
    const struct scorecard *card;
    struct span span;
    size_t own_rows;   /* those of the cohort: one or two for each utterance */
    uint32_t *fold_of; /* [speakers] */
};

/* One back end, which scores the pairs between folds a and b. */
struct fit {
    const struct attack *attack;
    uint32_t a, b;
    bool fitted;
    vl_status status;
};

static bool is_held_out(const struct fit *fit, size_t speaker)
{
    uint32_t fold = fit->attack->fold_of[speaker];
    return fit->attack->fitting->others || fold == fit->a || fold == fit->b;
}

/* Pairs inside one fold go to the back end that it shares with the next. */
static bool belongs_to_fit(const void *user, uint32_t speaker, uint32_t test)
{
    const struct fit *fit = user;
    const struct attack *attack = fit->attack;
    uint32_t x = attack->fold_of[speaker], y = attack->fold_of[attack->cohort->speaker.of[test]];
    if (x == y)
        y = (x + 1) % attack->fitting->folds;
    return (x == fit->a && y == fit->b) || (x == fit->b && y == fit->a);
}

static vl_status choose_training(struct pool *pool, const struct fit *fit,
                                 struct training *training)
{
    const struct attack *attack = fit->attack;
    const struct cohort *others = attack->fitting->others;
    const struct cohort *from = others ? others : attack->cohort;
    bool by_speaker = attack->fitting->trait == TRAIT_SPEAKER;
    size_t first = others ? attack->own_rows : 0, end = attack->span.vectors.rows;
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
    const struct attack *attack = fit->attack;
    const struct cohort *cohort = attack->cohort;
    const struct vectors *all = &attack->span.vectors;
    struct training training;
    TRY(choose_training(pool, fit, &training));

    struct vectors held, mapped;
    TRY(vectors_new(pool, attack->own_rows, all->columns, &held));
    held.rows = 0;
    for (size_t row = 0; row < attack->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&held, held.rows++), vector_at(all, row), 1, all->columns);
    TRY(backend_apply(attack->fitting->backend, &attack->span, &training, &held, &fit->fitted));
    if (!fit->fitted)
        return VL_OK;

    TRY(vectors_new(pool, attack->own_rows, held.columns, &mapped));
    for (size_t row = 0, next = 0; row < attack->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&mapped, row), vector_at(&held, next++), 1, held.columns);
    struct sides sides = {
        .enrol = {vector_at(&mapped, mapped.rows - cohort->count), cohort->count, held.columns},
        .test = {mapped.values, cohort->count, held.columns}};
    return score_cosine(&sides, attack->fitting->others ? NULL : belongs_to_fit, fit, 1,
                        attack->card);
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
static vl_status deal_folds(struct pool *pool, struct attack *attack)
{
    const struct cohort *cohort = attack->cohort;
    size_t speakers = cohort->speaker.count;
    struct seat *seats = POOL_NEW(pool, struct seat, speakers);
    uint32_t *lots = POOL_NEW(pool, uint32_t, speakers);
    attack->fold_of = POOL_NEW(pool, uint32_t, speakers);
    if (!seats || !lots || !attack->fold_of)
        return FAIL_MEMORY();
    for (uint32_t s = 0; s < speakers; s++)
        lots[s] = s;
    shuffle(lots, speakers, attack->fitting->seed);
    for (uint32_t s = 0; s < speakers; s++)
        seats[s] = (struct seat){cohort->accent.of[s], cohort->sex.of[s], lots[s], s};
    qsort(seats, speakers, sizeof *seats, by_seat);
    for (size_t i = 0; i < speakers; i++)
        attack->fold_of[seats[i].speaker] = i % attack->fitting->folds;
    return VL_OK;
}

static void stack_below(struct vectors *stack, const struct vectors *rows)
{
    memcpy(vector_at(stack, stack->rows), rows->values,
           rows->rows * rows->columns * sizeof(double));
    stack->rows += rows->rows;
}

static vl_status gather_vectors(struct pool *pool, const struct sides *sides, struct attack *attack)
{
    const struct vectors *others = &attack->fitting->other_vectors;
    struct vectors stack;
    TRY(vectors_new(pool, 2 * sides->test.rows + others->rows, sides->test.columns, &stack));
    stack.rows = 0;
    stack_below(&stack, &sides->test);
    if (has_two_sides(sides))
        stack_below(&stack, &sides->enrol);
    attack->own_rows = stack.rows;
    if (attack->fitting->others)
        stack_below(&stack, others);
    return span_of(pool, &stack, &attack->span);
}

static vl_status run_fits(struct pool *pool, const struct sides *sides, struct attack *attack,
                          bool *fitted)
{
    TRY(gather_vectors(pool, sides, attack));
    TRY(deal_folds(pool, attack));
    size_t folds = attack->fitting->others ? 2 : attack->fitting->folds, count = 0;
    struct fit *fits = POOL_NEW(pool, struct fit, folds * folds);
    if (!fits)
        return FAIL_MEMORY();
    for (uint32_t a = 0; a < folds; a++)
        for (uint32_t b = a + 1; b < folds; b++)
            fits[count++] = (struct fit){.attack = attack, .a = a, .b = b};
    parallel_for(attack->fitting->threads, count, run_fit, fits);

    *fitted = true;
    for (size_t i = 0; i < count; i++) {
        if (fits[i].status != VL_OK)
            return FAIL_MEMORY(); /* the only way to fail, and the message is another thread's */
        *fitted &= fits[i].fitted;
    }
    return VL_OK;
}

vl_status score_fitted(const struct cohort *cohort, const struct sides *sides,
                       const struct fitting *fitting, const struct scorecard *card, bool *fitted)
{
    struct pool pool = {0};
    struct attack attack = {.cohort = cohort, .fitting = fitting, .card = card};
    vl_status status = run_fits(&pool, sides, &attack, fitted);
    pool_free(&pool);
    return status;
}
