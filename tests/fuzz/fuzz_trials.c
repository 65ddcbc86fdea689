/* Trial and score lists, and the metrics of whatever scores they give. A form feed divides the
 * input into a score list and its trial list. */
#include "tests/fuzz/fuzz.h"

#include "audit/trials/trials.h"
#include "metrics/calibration.h"
#include "metrics/overlap.h"
#include "metrics/resample.h"

#include <string.h>

static void measure(struct trial_list *list)
{
    struct pool pool = {0};
    struct trials trials = sort_trials(list->trials, list->count);
    for (size_t i = 1; i < trials.count; i++)
        if (!(trials.items[i - 1].score <= trials.items[i].score))
            abort();
    struct bootstrap bootstrap;
    struct estimate eer;
    if (draw_bootstrap(&pool, list->ids.count + 1, NULL, 2, 0, 1, &bootstrap) != VL_OK)
        abort();
    for (enum eer_variant variant = 0; variant < EER_VARIANTS; variant++)
        if (estimate_eer(&pool, &bootstrap, &trials, variant, &eer) != VL_OK ||
            (eer.value >= 0 && eer.value <= 1) != has_both_classes(&trials))
            abort();
    cllr(&trials);
    measure_d_sys(&trials);
    pool_free(&pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *divide = memchr(data, '\f', size);
    size_t first = divide ? (size_t)(divide - data) : size;
    const char *scores = fuzz_file("scores", data, first);
    const char *key = divide ? fuzz_file("trials", divide + 1, size - first - 1) : NULL;
    struct trial_list list;
    if (score_list_read(scores, key, true, &list) == VL_OK)
        measure(&list);
    trial_list_free(&list);
    return 0;
}
