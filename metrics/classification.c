#include "metrics/classification.h"

#include "base/elementary.h"
#include "base/random.h"
#include "metrics/gaps.h"
#include "metrics/statistics.h"

#include <string.h>

/* The predictions, summed for each speaker. */
struct votes {
    size_t speakers, classes;
    double *counts;     /* [classes][speakers]: how often they were given that class */
    double *utterances; /* [speakers] */
    uint32_t *truth;    /* [speakers] */
};

static vl_status count_votes(struct pool *pool, const struct prediction *predictions, size_t count,
                             struct votes *votes)
{
    votes->counts = pool_alloc(pool, votes->classes, votes->speakers * sizeof(double));
    votes->utterances = POOL_NEW(pool, double, votes->speakers);
    votes->truth = POOL_NEW(pool, uint32_t, votes->speakers);
    if (!votes->counts || !votes->utterances || !votes->truth)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        votes->counts[predictions[i].predicted * votes->speakers + predictions[i].speaker]++;
        votes->utterances[predictions[i].speaker]++;
        votes->truth[predictions[i].speaker] = predictions[i].truth;
    }
    return VL_OK;
}

static vl_status measure_class(struct pool *pool, const struct bootstrap *bootstrap,
                               const struct votes *votes, size_t label, struct class_result *result)
{
    const double *given = votes->counts + label * votes->speakers;
    double *own = POOL_NEW(pool, double, votes->speakers), hits = 0, predicted = 0, utterances = 0;
    if (!own)
        return VL_ERROR_MEMORY;
    for (size_t s = 0; s < votes->speakers; s++) {
        own[s] = votes->truth[s] == label ? votes->utterances[s] : 0;
        hits += votes->truth[s] == label ? given[s] : 0;
        predicted += given[s];
        utterances += votes->utterances[s];
        result->utterances += (size_t)own[s];
    }
    result->precision = hits / predicted;

    struct estimate *recall = &result->recall, *excess = &result->excess;
    TRY(estimate_ratio(pool, bootstrap, given, own, RANGE_RATE, recall));
    TRY(estimate_ratio(pool, bootstrap, given, votes->utterances, RANGE_CHANGE, excess));
    result->predicted_share = excess->value;
    excess->value = recall->value - excess->value;
    excess->speakers = recall->speakers;
    excess->cases = recall->cases;
    excess->least_error = (1 - (double)recall->cases / utterances) * recall->least_error;
    for (size_t r = 0; r < excess->count; r++)
        excess->replicates[r] = recall->replicates[r] - excess->replicates[r];
    return VL_OK;
}

static vl_status average_recalls(struct pool *pool, const struct bootstrap *bootstrap,
                                 const struct votes *votes, struct classification *result)
{
    double *hits = POOL_NEW(pool, double, votes->speakers);
    struct estimate *recalls = POOL_NEW(pool, struct estimate, votes->classes);
    if (!hits || !recalls)
        return VL_ERROR_MEMORY;
    for (size_t s = 0; s < votes->speakers && votes->classes > 0; s++)
        hits[s] = votes->counts[votes->truth[s] * votes->speakers + s];
    TRY(estimate_ratio(pool, bootstrap, hits, votes->utterances, RANGE_RATE, &result->war));

    size_t present = 0;
    for (size_t c = 0; c < votes->classes; c++)
        if (result->classes[c].utterances > 0)
            recalls[present++] = result->classes[c].recall;
    if (present == 0)
        return new_estimate(pool, bootstrap, RANGE_RATE, &result->uar);
    return estimate_mean(pool, recalls, present, &result->uar);
}

static double entropy_term(double count)
{
    return count > 0 ? count * fixed_log(count) : 0;
}

/* In bits, if speaker `heard[i]` were of class `labels[i]`. `row` is scratch for [classes]. */
static double mutual_information(const struct votes *votes, const uint32_t *heard,
                                 const uint32_t *labels, size_t count, double *row)
{
    double sum = 0, total = 0;
    for (size_t c = 0; c <= votes->classes; c++) { /* each prediction, then all together */
        bool all = c == votes->classes;
        const double *given = all ? votes->utterances : votes->counts + c * votes->speakers;
        double terms = 0;
        total = 0;
        memset(row, 0, votes->classes * sizeof *row);
        for (size_t i = 0; i < count; i++)
            row[labels[i]] += given[heard[i]];
        for (size_t truth = 0; truth < votes->classes; truth++) {
            terms += entropy_term(row[truth]);
            total += row[truth];
        }
        sum += all ? entropy_term(total) - terms : terms - entropy_term(total);
    }
    return fmax(sum, 0) / (total * LN_2);
}

static vl_status test_information(struct pool *pool, const struct votes *votes, uint64_t seed,
                                  struct classification *result)
{
    uint32_t *heard = POOL_NEW(pool, uint32_t, votes->speakers);
    uint32_t *labels = POOL_NEW(pool, uint32_t, votes->speakers);
    double *row = POOL_NEW(pool, double, votes->classes);
    if (!heard || !labels || !row)
        return VL_ERROR_MEMORY;
    size_t count = 0, reached = 1;
    for (uint32_t s = 0; s < votes->speakers; s++)
        if (votes->utterances[s] > 0) {
            heard[count] = s;
            labels[count++] = votes->truth[s];
        }
    result->information = mutual_information(votes, heard, labels, count, row);
    for (size_t round = 0; round < PERMUTATIONS; round++) {
        shuffle(labels, count, random_bits(seed, round));
        double shuffled = mutual_information(votes, heard, labels, count, row);
        result->information_floor += shuffled / PERMUTATIONS;
        reached += shuffled >= result->information - 1e-9;
    }
    result->information_p = count > 0 ? (double)reached / (PERMUTATIONS + 1) : NAN;
    return VL_OK;
}

vl_status measure_recalls(struct pool *pool, const struct bootstrap *bootstrap,
                          const struct prediction *predictions, size_t count, size_t classes,
                          struct classification *result)
{
    *result =
        (struct classification){.confusion = pool_alloc(pool, classes, classes * sizeof(size_t)),
                                .classes = POOL_NEW(pool, struct class_result, classes)};
    if (!result->confusion || !result->classes)
        return VL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        result->confusion[predictions[i].truth * classes + predictions[i].predicted]++;

    struct votes votes = {.speakers = bootstrap->speakers, .classes = classes};
    TRY(count_votes(pool, predictions, count, &votes));
    for (size_t c = 0; c < classes; c++) {
        TRY(measure_class(pool, bootstrap, &votes, c, &result->classes[c]));
        double share = (double)result->classes[c].utterances / (double)count;
        result->chance += share * result->classes[c].predicted_share;
        result->majority = fmax(result->majority, share);
    }
    return average_recalls(pool, bootstrap, &votes, result);
}

vl_status measure_classification(struct pool *pool, const struct bootstrap *bootstrap,
                                 const struct prediction *predictions, size_t count, size_t classes,
                                 uint64_t seed, struct classification *result)
{
    struct votes votes = {.speakers = bootstrap->speakers, .classes = classes};
    TRY(measure_recalls(pool, bootstrap, predictions, count, classes, result));
    TRY(count_votes(pool, predictions, count, &votes));
    return test_information(pool, &votes, seed, result);
}
