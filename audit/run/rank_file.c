/* voiceprivacy/result_for_rank_SYSTEM: what an entrant hands in, laid out as pandas prints it. Each
 * block is of the first model that gives it. */
#include "audit/run/audit.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LEAST_SETS = 4 /* in the organisers' table of WERs */ };

struct block {
    struct store *store;
    const char **headings;
    size_t texts, columns; /* the texts come first, then the numbers */
    struct printed_row {
        size_t number;
        const char **cells; /* [columns], as are the values */
        double *values;
    } * rows;
    size_t count;
};

/* NULL if memory runs out, which the store remembers. */
static struct printed_row *add_line(struct block *block, size_t number, const char *set)
{
    struct store *store = block->store;
    struct printed_row row = {number, STORE_NEW(store, const char *, block->columns),
                              STORE_NEW(store, double, block->columns)};
    store->failed |= !row.cells || !row.values ||
                     POOL_APPEND(&store->pool, block->rows, block->count, row) != VL_OK;
    if (store->failed)
        return NULL;
    struct set_name name = split_set_name(set);
    row.cells[0] = say(store, "%s", name.dataset);
    row.cells[1] = name.split;
    return &block->rows[block->count - 1];
}

/* A column drops the zeros that all its values end in, but for the first decimal. */
static void format_column(struct block *block, size_t column, int decimals)
{
    for (bool all_zero = true; all_zero && decimals > 0; decimals--) {
        for (struct printed_row *row = block->rows; row < block->rows + block->count; row++) {
            const char *text = isnan(row->values[column])
                                   ? "NaN"
                                   : say(block->store, "%.*f", decimals, row->values[column]);
            row->cells[column] = text;
            all_zero &= !*text || strchr("0N", text[strlen(text) - 1]);
        }
    }
}

static void print_block(FILE *stream, struct block *block, const char *title, bool are_means)
{
    int *widths = STORE_NEW(block->store, int, block->columns), first = 1;
    if (block->store->failed)
        return;
    for (size_t c = 0; c < block->columns; c++) {
        if (c >= block->texts)
            format_column(block, c, are_means ? 6 : 3);
        widths[c] = (int)strlen(block->headings[c]);
        for (const struct printed_row *row = block->rows; row < block->rows + block->count; row++) {
            widths[c] = (int)max_size((size_t)widths[c], strlen(row->cells[c]) + 1);
            first = (int)max_size((size_t)first, (size_t)snprintf(NULL, 0, "%zu", row->number));
        }
    }
    fprintf(stream, "\n---- %s results ----\n", title);
    for (int line = 0; line <= are_means; line++) {
        fprintf(stream, "%*s", first, "");
        for (size_t c = 0; c < block->columns; c++)
            fprintf(stream, " %*s", widths[c],
                    line == 0          ? block->headings[c]
                    : c < block->texts ? ""
                                       : "mean");
        fputc('\n', stream);
    }
    for (const struct printed_row *row = block->rows; row < block->rows + block->count; row++) {
        fprintf(stream, "%-*zu", first, row->number);
        for (size_t c = 0; c < block->columns; c++)
            fprintf(stream, " %*s", widths[c], row->cells[c]);
        fputc('\n', stream);
    }
}

static void print_emotions(FILE *stream, struct findings *findings, size_t system)
{
    const struct challenge_emotions *all = findings->challenge_emotions,
                                    *end = all + findings->challenge_emotion_count, *own = all;
    while (own < end && own->system != system)
        own++;
    if (own == end)
        return;
    static const char *const fixed[] = {"dataset", "split", "ser", "UAR"};
    struct block block = {&findings->results.store, .texts = 3, .columns = 4 + own->count};
    if (!(block.headings = STORE_NEW(block.store, const char *, block.columns)))
        return;
    for (size_t c = 0; c < block.columns; c++)
        block.headings[c] = c < 4 ? fixed[c] : say(block.store, "ACC_%s", own->names[c - 4]);
    for (const size_t model = own->model; own < end && own->model == model && own->system == system;
         own++) {
        const struct challenge_emotions *pair[2] = {own, NULL};
        for (const struct challenge_emotions *other = all; other < end; other++)
            if (other->system == ORIGINAL && other->model == model && same(other->set, own->set))
                pair[1] = other;
        struct printed_row *row;
        for (size_t i = 0; i < 2 && pair[i] && (row = add_line(&block, block.count, own->set));
             i++) {
            row->cells[2] = i ? "original" : "anon";
            for (size_t c = 3; c < block.columns; c++)
                row->values[c] = c == 3 ? pair[i]->uar : pair[i]->recalls[c - 4];
        }
    }
    print_block(stream, &block, "SER", true);
}

static void print_words(FILE *stream, struct audit *audit, size_t system)
{
    struct results *results = &audit->findings.results;
    const struct challenge *challenge = &audit->dossier.challenge;
    const char *name = audit->dossier.settings->systems[system].name;
    struct figures wers = WHERE(results->sheets[SHEET_RESULTS], .metric = METRIC_WER_CHALLENGE,
                                .attacker = ATTACKER_PRETRAINED);
    if (!ANY(wers, .system = name))
        return;
    wers = WHERE(wers, .model = FIRST(wers, .system = name)->model);
    const char *headings[] = {"dataset", "split", "asr", "WER"};
    struct block block = {&results->store, headings, 3, .columns = COUNT_OF(headings)};
    for (size_t i = 0; i < 2 * challenge->set_count; i++) {
        const struct challenge_set *set = &challenge->sets[i / 2];
        struct printed_row *row =
            add_line(&block, i / 2 + i % 2 * max_size(challenge->set_count, LEAST_SETS), set->name);
        if (!row)
            break;
        row->cells[2] = i % 2 ? "anon" : "original";
        row->values[3] =
            100 * FIRST(wers, .system = i % 2 ? name : ORIGINAL_SYSTEM, .group = set->group)->value;
    }
    print_block(stream, &block, "ASR", false);
}

/* The organisers' table has three rows for each list; the third has anonymised speech twice. */
static void print_eers(FILE *stream, struct audit *audit, const struct challenge_scores *scored,
                       const char *title)
{
    const struct challenge *challenge = &audit->dossier.challenge;
    const char *headings[] = {"dataset", "split", "gender", "enrollment", "trial", "EER"};
    struct block block = {&audit->findings.results.store, headings, 5,
                          .columns = COUNT_OF(headings)};
    for (size_t l = 0, counts[2] = {0, challenge->chief_count}; l < challenge->count; l++) {
        const struct challenge_list *list = &challenge->lists[l];
        size_t number = 3 * counts[list->is_extra]++ + (scored->system == ORIGINAL ? 0 : 2);
        struct printed_row *row = add_line(&block, number, list->set);
        if (!row)
            break;
        row->cells[2] = list->gender;
        row->cells[3] = row->cells[4] = scored->system == ORIGINAL ? "original" : "anon";
        row->values[5] = 100 * scored->eers[l];
    }
    print_block(stream, &block, title, false);
}

static const struct challenge_scores *find_scores(const struct audit *audit, size_t system,
                                                  bool is_retrained)
{
    for (size_t i = 0; i < audit->findings.challenge_score_count; i++) {
        const struct challenge_scores *scored = &audit->findings.challenge_scores[i];
        if (scored->system == system && (system == ORIGINAL || scored->anonymised_enrolment) &&
            (audit->dossier.settings->models[scored->model].retrained_for != 0) == is_retrained)
            return scored;
    }
    return NULL;
}

static void print_time(FILE *stream)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
    struct tm parts = {0};
    localtime_r(&now, &parts);
    fprintf(stream, "---- Time: %02d-%02d-%02d_%02d:%02d ----\n", parts.tm_mday, parts.tm_mon + 1,
            parts.tm_year % 100, parts.tm_hour, parts.tm_min);
}

vl_status write_rank_file(struct audit *audit, size_t system, const char *folder)
{
    const struct challenge *challenge = &audit->dossier.challenge;
    const char *name = audit->dossier.settings->systems[system].name;
    char path[PATH_MAX];
    struct output output;
    TRY(path_printf(path, "%s/voiceprivacy/result_for_rank_%s", folder, name));
    TRY(output_open(&output, path, ACCESS_USUAL));

    /* With mixed lists alone the year is 2026, which shows the lazy-informed attacker. */
    bool is_2026 = same(challenge->lists->gender, "mixed");
    const struct challenge_scores *pretrained =
                                      find_scores(audit, is_2026 ? system : ORIGINAL, false),
                                  *retrained = find_scores(audit, system, true);
    print_time(output.stream);
    print_emotions(output.stream, &audit->findings, system);
    if (pretrained)
        print_eers(output.stream, audit, pretrained, "ASV_eval");
    print_words(output.stream, audit, system);
    if (retrained) {
        fputc('\n', output.stream);
        print_time(output.stream);
        print_eers(output.stream, audit, retrained, "ASV_eval^anon");
    }
    return output_close(&output, audit->findings.results.store.failed ? FAIL_MEMORY() : VL_OK);
}
