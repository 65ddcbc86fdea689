/* From one window to its tokens: beam search as transformers scores it. One beam is greedy. */
#include "models/whisper/whisper.h"

#include "base/elementary.h"

#include <math.h>
#include <string.h>

/* A loop is one phrase said this often, over at least this many tokens. */
enum { LOOP_REPEATS = 4, LOOP_TOKENS = 40 };

struct hypothesis {
    double score; /* the log of its probability */
    size_t slot;  /* that holds its earlier tokens and their cache */
    uint32_t token;
};

struct search {
    struct pass *pass;
    const struct whisper *net;
    struct attention_cache heard, said;
    uint32_t *histories; /* [beams][positions] */
    struct matrix logits, exponentials;

    size_t prompt, length; /* in tokens; the length counts those after the prompt */
    struct hypothesis live[MAX_BEAMS];
    size_t live_count;

    double ended[MAX_BEAMS]; /* the best scores for each token, falling */
    struct tokens best;
};

static uint32_t *history(const struct search *search, size_t slot)
{
    return search->histories + slot * search->net->decoder.positions.rows;
}

static struct attention_cache cache_of(const struct search *search, size_t slot)
{
    return share_of_heads(search->said, slot, search->net->decoding.beams);
}

/* Names in a trace are unique, so only one step shows the layers. */
static void say_unseen(struct search *search, const struct step *steps, size_t count)
{
    vl_observer *observer = search->pass->observer;
    search->pass->observer = NULL;
    whisper_say(search->pass, search->net, search->heard, steps, count,
                slice_rows(search->logits, 0, count));
    search->pass->observer = observer;
}

static uint32_t detect_language(struct search *search)
{
    const struct decoding *decoding = &search->net->decoding;
    say_unseen(search, &(struct step){decoding->start, 0, cache_of(search, 0)}, 1);
    const float *logits = search->logits.data;
    uint32_t best = decoding->languages.ids[0];
    for (size_t i = 1; i < decoding->languages.count && !search->pass->is_rehearsal; i++)
        best =
            logits[decoding->languages.ids[i]] > logits[best] ? decoding->languages.ids[i] : best;
    return best;
}

static void say_prompt(struct search *search)
{
    const struct decoding *decoding = &search->net->decoding;
    struct step steps[LONGEST_PROMPT] = {{.token = decoding->start}};
    size_t count = 1;
    if (decoding->languages.count > 0) {
        steps[count++].token = decoding->language ? *decoding->language : detect_language(search);
        steps[count++].token = decoding->transcribe;
    }
    steps[count++].token = decoding->no_timestamps;
    for (size_t i = 0; i < count; i++)
        steps[i] = (struct step){steps[i].token, i, cache_of(search, 0)};
    whisper_say(search->pass, search->net, search->heard, steps, count,
                slice_rows(search->logits, 0, 1));
    search->prompt = count;
}

static void say_live(struct search *search)
{
    struct step steps[MAX_BEAMS];
    for (size_t i = 0; i < search->live_count; i++)
        steps[i] = (struct step){search->live[i].token, search->prompt + search->length - 1,
                                 cache_of(search, search->live[i].slot)};
    say_unseen(search, steps, search->live_count);
}

/* The log of the sum of exponentials, barred tokens included; NaN if a logit is not finite. */
static double normaliser(const struct search *search, const float *logits)
{
    const size_t count = search->logits.columns;
    float *shares = memcpy(search->exponentials.data, logits, count * sizeof *logits);
    double total = search->pass->kernels->softmax_row(shares, count, NULL);
    float top = logits[0];
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(logits[i]))
            return NAN;
        top = logits[i] > top ? logits[i] : top;
    }
    return top + fixed_log(total);
}

static void bar(struct tokens tokens, float *logits)
{
    for (size_t i = 0; i < tokens.count; i++)
        logits[tokens.ids[i]] = -INFINITY;
}

/* The best `count` ways to go on, falling; too few end in scores of -infinity. Returns a row of
 * logits that is not finite, or NULL. */
static const float *rank_tokens(struct search *search, struct hypothesis *best, size_t count)
{
    const struct decoding *decoding = &search->net->decoding;
    for (size_t i = 0; i < count; i++)
        best[i] = (struct hypothesis){.score = -INFINITY};
    for (size_t row = 0; row < search->live_count; row++) {
        float *logits = row_of(search->logits, row);
        const double base = search->live[row].score - normaliser(search, logits);
        if (isnan(base))
            return logits;
        bar(decoding->barred, logits);
        if (search->length == 0)
            bar(decoding->barred_first, logits);
        for (uint32_t token = 0; token < search->logits.columns; token++) {
            const double score = base + logits[token];
            if (score <= best[count - 1].score)
                continue;
            size_t place = count - 1;
            for (; place > 0 && score > best[place - 1].score; place--)
                best[place] = best[place - 1];
            best[place] = (struct hypothesis){score, search->live[row].slot, token};
        }
    }
    return NULL;
}

static bool ends_in_loop(const uint32_t *ids, size_t count)
{
    for (size_t period = 1; period * LOOP_REPEATS <= count; period++) {
        size_t span = period * LOOP_REPEATS > LOOP_TOKENS ? period * LOOP_REPEATS : LOOP_TOKENS;
        if (span <= count && memcmp(ids + count - span, ids + count - span + period,
                                    (span - period) * sizeof *ids) == 0)
            return true;
    }
    return false;
}

static void record_end(struct search *search, double score, const uint32_t *ids, size_t count)
{
    size_t place = search->net->decoding.beams - 1;
    if (score <= search->ended[place])
        return;
    for (; place > 0 && score > search->ended[place - 1]; place--)
        search->ended[place] = search->ended[place - 1];
    search->ended[place] = score;
    if (place > 0)
        return;
    search->best.count = 0;
    for (size_t i = 0; i < count; i++)
        if (ids[i] < search->net->decoding.end)
            search->best.ids[search->best.count++] = ids[i];
}

/* Sorts the ranked into the ended and the live. Returns whether a live one may yet win. */
static bool advance(struct search *search, const struct hypothesis *ranked, size_t count)
{
    const struct decoding *decoding = &search->net->decoding;
    const size_t length = ++search->length;
    search->live_count = 0;
    for (size_t i = 0; i < count && isfinite(ranked[i].score); i++) {
        uint32_t *ids = history(search, ranked[i].slot);
        ids[length - 1] = ranked[i].token;
        bool ends = ranked[i].token == decoding->end || ends_in_loop(ids, length) ||
                    search->prompt + length == search->net->decoder.positions.rows;
        if (ends && i < decoding->beams)
            record_end(search, ranked[i].score / (double)length, ids, length);
        if (!ends && search->live_count < decoding->beams)
            search->live[search->live_count++] = ranked[i];
    }
    return search->live_count > 0 &&
           search->live[0].score / (double)length > search->ended[decoding->beams - 1];
}

/* The first to go on from a slot keeps it. The others copy it to the slots that none goes on from.
 */
static void share_out_slots(struct search *search)
{
    bool is_wanted[MAX_BEAMS] = {0}, is_taken[MAX_BEAMS] = {0};
    for (size_t i = 0; i < search->live_count; i++)
        is_wanted[search->live[i].slot] = true;
    for (size_t i = 0, spare = 0; i < search->live_count; i++) {
        struct hypothesis *live = &search->live[i];
        if (is_taken[live->slot]) {
            while (is_wanted[spare])
                spare++;
            copy_frames(search->pass, cache_of(search, live->slot),
                        search->prompt + search->length - 1, cache_of(search, spare));
            memcpy(history(search, spare), history(search, live->slot),
                   search->length * sizeof(uint32_t));
            live->slot = spare++;
        }
        is_taken[live->slot] = true;
        history(search, live->slot)[search->length - 1] = live->token;
    }
}

static void run_search(struct search *search, struct matrix opening)
{
    const size_t beams = search->net->decoding.beams, row_size = opening.columns * sizeof(float);
    say_prompt(search);
    if (search->pass->is_rehearsal) { /* of the widest step */
        search->live_count = beams;
        say_live(search);
        return;
    }
    memcpy(opening.data, search->logits.data, row_size);
    while (!search->pass->is_rehearsal) {
        observe(search->pass, slice_rows(search->logits, 0, search->live_count), "proj_out.%zu",
                search->length);
        struct hypothesis ranked[2 * MAX_BEAMS] = {0}; /* so `beams` go on if as many end */
        const float *overflowed = rank_tokens(search, ranked, 2 * beams);
        if (overflowed)
            memcpy(opening.data, overflowed, row_size);
        if (overflowed || !advance(search, ranked, 2 * beams))
            return;
        share_out_slots(search);
        say_live(search);
    }
}

struct tokens whisper_search(struct pass *pass, const struct whisper *net,
                             struct attention_cache heard, uint32_t *ids, struct matrix opening)
{
    const size_t mark = pass->used, beams = net->decoding.beams,
                 positions = net->decoder.positions.rows;
    struct search search = {pass, net, heard, .live_count = 1};
    search.best.ids = ids;
    search.said = new_attention_cache(pass, beams * heard.heads, heard.width, positions);
    search.histories = new_bytes(pass, beams * positions * sizeof *search.histories);
    search.logits = new_matrix(pass, beams, net->head.outputs);
    search.exponentials = new_matrix(pass, 1, net->head.outputs);
    for (size_t i = 0; i < beams; i++)
        search.ended[i] = -INFINITY;
    run_search(&search, opening);
    pass->used = mark;
    return search.best;
}
