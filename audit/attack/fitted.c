/* The cosine after a back end, as it is or normalised. Without other speakers to fit on, it is
 * cross-fitted, so every pair gets a score and neither of its speakers was in the fit. The
 * impostors that normalise a score are drawn from the same fit, and so hold neither speaker either.
 *
 * All vectors are rows of one span: the cohort's tests, then its enrolments where those are other
 * audio, then the other speakers' vectors if there are any. */
#include "audit/attack/attack.h"

#include "audit/attack/backend.h"
#include "audit/attack/folds.h"
#include "base/parallel.h"
#include "base/sizes.h"

#include <string.h>

enum { MOST_IMPOSTORS = 300 };

struct fitting {
    struct attempt *attempt;
    const struct settings *settings;
    const struct cohort *cohort, *others; /* NULL if there are none */
    struct vectors other_vectors;
    struct span span;
    size_t own_rows; /* those of the cohort: one or two for each utterance */
    struct folds folds;
};

/* One back end. */
struct fit {
    const struct fitting *fitting;
    struct fold_pair held;
    bool fitted;
    vl_status status;
};

static bool is_held_out(const struct fit *fit, size_t speaker)
{
    return fit->fitting->others || holds_out(fit->held, fit->fitting->folds.of[speaker]);
}

static bool is_normalised(const struct fitting *fitting)
{
    return fitting->attempt->attacker == ATTACKER_NORMALISED;
}

/* Each fit has its own impostors, which shift its normalised scores. */
static bool belongs_to_fit(const void *user, uint32_t speaker, uint32_t test)
{
    const struct fit *fit = user;
    const struct fitting *fitting = fit->fitting;
    struct fold_pair own = fit_of_pair(&fitting->folds, speaker, fitting->cohort->speaker.of[test],
                                       is_normalised(fitting) ? test : 0);
    return own.a == fit->held.a && own.b == fit->held.b;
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

    struct vectors held, mapped; /* the held-out rows, then the impostors */
    size_t impostors = is_normalised(fitting) ? min_size(training.count, MOST_IMPOSTORS) : 0;
    TRY(vectors_new(pool, fitting->own_rows + impostors, all->columns, &held));
    held.rows = 0;
    for (size_t row = 0; row < fitting->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&held, held.rows++), vector_at(all, row), 1, all->columns);
    for (size_t i = 0; i < impostors; i++)
        add_scaled(vector_at(&held, held.rows++),
                   vector_at(all, training.rows[i * training.count / impostors]), 1, all->columns);
    TRY(backend_apply(fitting->settings->backend, &fitting->span, &training, &held, &fit->fitted));
    if (!fit->fitted)
        return VL_OK;

    TRY(vectors_new(pool, fitting->own_rows, held.columns, &mapped));
    for (size_t row = 0, next = 0; row < fitting->own_rows; row++)
        if (is_held_out(fit, cohort->speaker.of[row % cohort->count]))
            add_scaled(vector_at(&mapped, row), vector_at(&held, next++), 1, held.columns);
    struct sides sides = {
        .enrol = {vector_at(&mapped, mapped.rows - cohort->count), cohort->count, held.columns},
        .test = {mapped.values, cohort->count, held.columns},
        .impostors = {vector_at(&held, held.rows - impostors), impostors, held.columns}};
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
    TRY(deal_folds(pool, fitting->attempt->dossier, &fitting->cohort->accent, &fitting->cohort->sex,
                   &fitting->folds));
    size_t folds = fitting->others ? 2 : fitting->settings->folds, count = 0;
    struct fit *fits = POOL_NEW(pool, struct fit, folds * folds);
    if (!fits)
        return FAIL_MEMORY();
    for (uint32_t a = 0; a < folds; a++)
        for (uint32_t b = a + 1; b < folds; b++)
            fits[count++] = (struct fit){.fitting = fitting, .held = {a, b}};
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

static bool applies(const struct attempt *attempt)
{
    return may_learn(attempt) && attempt->dossier->settings->backend != BACKEND_NONE;
}

/* Impostors of a trial's own accent are no impostors, so accents go without. */
static bool normalised_applies(const struct attempt *attempt)
{
    return applies(attempt) && attempt->trait == TRAIT_SPEAKER;
}

const struct attack fitted_attack = {.applies = applies, .score = score};
const struct attack normalised_attack = {.applies = normalised_applies, .score = score};
