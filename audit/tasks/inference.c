/* Inference: how often a classifier that is fitted on a system's own embeddings names an attribute
 * of a speaker whom it has not met. An attribute's figures have its whole as their group: "sex=*".
 */
#include "audit/tasks/tasks.h"

#include "audit/attack/probe.h"

enum { MAX_CLASSES = 100 };

struct inference {
    const struct dossier *dossier;
    struct results *results;
    const char *attribute;
    const struct group *whole;
    struct labels truth; /* of speakers */
    const char *missing; /* why the attribute cannot be inferred, else NULL */
};

/* A class of under 5 speakers can be neither learnt nor given an interval. */
static vl_status find_classes(struct inference *inference)
{
    struct pool *pool = &inference->results->store.pool;
    struct labels all;
    TRY(label_speakers(pool, &inference->dossier->cohort, inference->attribute, &all));
    const char **kept = POOL_NEW(pool, const char *, all.items);
    if (!kept)
        return FAIL_MEMORY();
    for (size_t s = 0; s < all.items; s++)
        if (all.of[s] != NO_GROUP && size_of(&all, all.of[s]) >= VERDICT_SPEAKERS)
            kept[s] = all.names[all.of[s]];
    TRY(labels_from(pool, kept, all.items, &inference->truth));

    size_t classes = inference->truth.count, speakers = inference->truth.starts[classes];
    if (classes < 2 || classes > MAX_CLASSES) {
        inference->missing = say(&inference->results->store,
                                 "it takes 2 to %d values with %d speakers each, and there are %zu",
                                 MAX_CLASSES, VERDICT_SPEAKERS, classes);
        add_not_tested(inference->results, "Inferring %s: %s.", inference->attribute,
                       inference->missing);
    } else if (speakers < all.items) {
        add_not_tested(inference->results,
                       "Inferring the %s of %zu speakers, who have no single value, or one that "
                       "under %d share.",
                       inference->attribute, all.items - speakers, VERDICT_SPEAKERS);
    }
    return group_new(pool, &inference->attribute, NULL, 1, &inference->whole);
}

/* The bootstrap holds the classifiers fixed. But if one speaker happens to resemble another of
 * their class, each helps to name the other, so luck counts twice: the variance is up to double. */
static struct estimate *allow_for_fitting(struct estimate *estimate)
{
    for (size_t r = 0; r < estimate->count; r++)
        estimate->replicates[r] =
            estimate->value + (estimate->replicates[r] - estimate->value) * sqrt(2);
    estimate->least_error *= sqrt(2);
    return estimate;
}

static vl_status add_classes(const struct inference *inference, struct figure subject,
                             const struct classification *found)
{
    const struct labels *truth = &inference->truth;
    for (size_t c = 0; c < truth->count; c++) {
        struct class_result *class = &found->classes[c];
        for (size_t predicted = 0; predicted < truth->count; predicted++) {
            double count = found->confusion[c * truth->count + predicted];
            add_row(inference->results, SHEET_CONFUSION,
                    (struct figure){SUBJECT(subject), .item = truth->names[c],
                                    .label = truth->names[predicted], .count = count,
                                    .value = count / class->utterances});
        }
        struct figure basis = basis_of(subject, class->recall.speakers, class->utterances);
        TRY(group_new(&inference->results->store.pool, &inference->attribute, &truth->names[c], 1,
                      &basis.group));
        add_estimate(inference->results, basis, METRIC_RECALL, allow_for_fitting(&class->recall));
    }
    return VL_OK;
}

static void add_uar(const struct inference *inference, struct figure basis, enum metric metric,
                    const struct estimate *uars, size_t count, size_t picked)
{
    struct interval interval =
        interval_of_highest(uars, count, picked, 1.0 / inference->truth.count);
    basis.low = interval.low;
    basis.high = interval.high;
    add_value(inference->results, basis, metric, uars[picked].value);
}

/* One model on one system. `pool` keeps the replicates. */
static vl_status try_model(struct pool *pool, const struct inference *inference,
                           const struct evidence *evidence, struct figure *basis,
                           struct estimate *uar)
{
    const struct dossier *dossier = inference->dossier;
    struct pool scratch = {0};
    struct prediction *predictions;
    struct classification found;
    size_t count = 0;
    vl_status status =
        probe_attribute(&scratch, dossier, evidence, &inference->truth, &predictions, &count);
    if (status == VL_OK)
        status = measure_recalls(pool, &dossier->bootstrap, predictions, count,
                                 inference->truth.count, &found);
    pool_free(&scratch);
    TRY(status);
    *uar = *allow_for_fitting(&found.uar);
    *basis = basis_of(*basis, uar->speakers, count);
    add_uar(inference, *basis, METRIC_UAR, uar, 1, 0);
    add_value(inference->results, *basis, METRIC_CHANCE, 1.0 / inference->truth.count);
    return add_classes(inference, *basis, &found);
}

static vl_status try_system(struct pool *pool, const struct inference *inference, size_t system)
{
    const struct dossier *dossier = inference->dossier;
    size_t models = dossier->settings->model_count, count = 0, best = 0;
    struct estimate *uars = POOL_NEW(pool, struct estimate, models);
    struct figure *bases = POOL_NEW(pool, struct figure, models), subject = {0};
    if (!uars || !bases)
        return FAIL_MEMORY();
    for (size_t m = 0; m < models; m++) {
        const struct evidence *evidence = evidence_of(dossier, m, system, PART_TEST);
        if (!model_gives(dossier, m, OUTPUT_EMBEDDINGS) ||
            !model_applies(&dossier->settings->models[m], system))
            continue;
        subject = plain_subject(dossier, system, m, TASK_ATTRIBUTE);
        subject.attacker = ATTACKER_FITTED;
        subject.group = inference->whole;
        if (inference->missing || !evidence->embeddings)
            continue;
        bases[count] = subject;
        TRY(try_model(pool, inference, evidence, &bases[count], &uars[count]));
        best = uars[count].value > uars[best].value ? count : best;
        count++;
    }
    if (count > 0)
        add_uar(inference, bases[best], METRIC_UAR_STRONGEST, uars, count, best);
    else if (subject.system)
        add_missing(inference->results, subject, METRIC_UAR_STRONGEST,
                    inference->missing ? inference->missing : kinds[OUTPUT_EMBEDDINGS].no_output);
    return VL_OK;
}

vl_status run_inference(const struct dossier *dossier, enum task task, struct findings *findings)
{
    bool embeds = false;
    for (size_t m = 0; m < dossier->settings->model_count; m++)
        embeds |= model_gives(dossier, m, OUTPUT_EMBEDDINGS);
    if (!embeds || dossier->inferred_count == 0) {
        add_not_tested(&findings->results, "%s: %s.", tasks[task].title,
                       embeds ? "no --by or --infer was given" : kinds[OUTPUT_EMBEDDINGS].no_model);
        return VL_OK;
    }
    for (size_t a = 0; a < dossier->inferred_count; a++) {
        struct inference inference = {dossier, &findings->results,
                                      .attribute = dossier->inferred[a]};
        TRY(find_classes(&inference));
        for (size_t system = 0; system < dossier->settings->system_count; system++) {
            struct pool pool = {0};
            vl_status status = try_system(&pool, &inference, system);
            pool_free(&pool);
            TRY(status);
        }
    }
    return VL_OK;
}
