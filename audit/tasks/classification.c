/* Classification: how often a classifier still names an attribute of the speaker, such as the
 * accent. */
#include "audit/tasks/tasks.h"

#include "audit/tasks/accent_names.h"
#include "metrics/classification.h"

#include <string.h>

enum { MAX_CLASSES = 1024 };

/* One classifier's labels, set against the corpus's values of the attribute. */
struct classes {
    const struct dossier *dossier;
    struct results *results;
    struct pool *pool;
    enum task task;
    size_t model;
    struct labels truth; /* of speakers */

    const char *labels[MAX_CLASSES], *folded[MAX_CLASSES];
    const char *names[MAX_CLASSES]; /* a label that one value maps to takes that value's name */
    size_t count;
    uint32_t *of_value; /* [truth.count]: a class, or NO_GROUP */
};

static uint32_t find_label(const struct classes *classes, const char *folded,
                           bool (*alike)(const char *, const char *))
{
    for (uint32_t c = 0; c < classes->count; c++)
        if (alike(classes->folded[c], folded))
            return c;
    return NO_GROUP;
}

static vl_status find_class(const struct classes *classes, const char *name, uint32_t *class)
{
    const char *folded = NULL;
    TRY(fold_name(classes->pool, name, &folded));
    *class = find_label(classes, folded, same_spelling);
    if (*class == NO_GROUP)
        *class = find_label(classes, folded, same_accent);
    return VL_OK;
}

static vl_status add_label(struct classes *classes, const char *label)
{
    const char *folded = NULL;
    TRY(fold_name(classes->pool, label, &folded));
    if (find_label(classes, folded, same_spelling) != NO_GROUP)
        return VL_OK;
    if (classes->count == MAX_CLASSES)
        return FAIL(VL_ERROR_LIMIT, "more than %d labels, such as '%s'", MAX_CLASSES, label);
    classes->folded[classes->count] = folded;
    classes->labels[classes->count++] = label;
    return VL_OK;
}

/* Of imported predictions we know only the labels that occur. */
static vl_status gather_labels(struct classes *classes)
{
    const struct dossier *dossier = classes->dossier;
    const vl_model *model = dossier->models[classes->model];
    for (size_t i = 0; model && i < vl_model_label_count(model); i++)
        TRY(add_label(classes, vl_model_label(model, i)));
    for (size_t s = 0; !model && s < dossier->settings->system_count; s++) {
        const char **predictions = evidence_of(dossier, classes->model, s, PART_TEST)->predictions;
        for (size_t i = 0; predictions && i < dossier->cohort.count; i++)
            TRY(add_label(classes, predictions[dossier->cohort.rows[i]]));
    }
    return VL_OK;
}

static vl_status map_value(struct classes *classes, size_t index)
{
    const struct dossier *dossier = classes->dossier;
    const struct settings *settings = dossier->settings;
    const char *value = classes->truth.names[index], *label = value;
    const char *model = settings->models[classes->model].name;
    const char *attribute = tasks[classes->task].attribute, *folded = NULL, *alias = NULL;
    TRY(fold_name(classes->pool, value, &folded));
    for (size_t i = 0; i < settings->alias_count; i++) {
        TRY(fold_name(classes->pool, settings->aliases[i].accent, &alias));
        if (strcmp(alias, folded) == 0)
            label = settings->aliases[i].label;
    }
    uint32_t class = NO_GROUP;
    if (*label)
        TRY(find_class(classes, label, &class));

    if (class == NO_GROUP && *label && dossier->models[classes->model]) {
        add_warning(classes->results,
                    "%s has no label for the %s '%s', so its speakers are left out of %s "
                    "identification; --accent-map ACCENT=LABEL gives it one.",
                    model, attribute, value, attribute);
    } else if (class == NO_GROUP && *label) {
        /* To leave out a value that is merely never recognised would flatter the recall. */
        add_warning(classes->results,
                    "%s never predicts '%s', so that %s has a recall of 0; --accent-map "
                    "ACCENT=LABEL gives its label, and --accent-map ACCENT= leaves it out.",
                    model, label, attribute);
        class = classes->count;
        TRY(add_label(classes, label));
    }
    classes->of_value[index] = class;

    add_row(classes->results, SHEET_LABELS,
            (struct figure){.model = model,
                            .task = classes->task,
                            .item = value,
                            .label = class == NO_GROUP ? NULL : classes->labels[class]});
    return VL_OK;
}

static vl_status find_classes(struct classes *classes)
{
    const struct labels *values = &classes->truth;
    TRY(label_speakers(classes->pool, &classes->dossier->cohort, tasks[classes->task].attribute,
                       &classes->truth));
    if (!(classes->of_value = POOL_NEW(classes->pool, uint32_t, values->count)))
        return FAIL_MEMORY();
    TRY(gather_labels(classes));
    for (size_t a = 0; a < values->count; a++)
        TRY(map_value(classes, a));

    for (size_t c = 0; c < classes->count; c++) {
        size_t mapped = 0;
        classes->names[c] = classes->labels[c];
        for (size_t a = 0; a < values->count; a++)
            if (classes->of_value[a] == c)
                classes->names[c] = mapped++ ? classes->labels[c] : values->names[a];
    }
    return VL_OK;
}

static vl_status add_class(struct figure subject, const struct classes *classes,
                           const struct classification *found, size_t c)
{
    struct results *results = classes->results;
    const struct class_result *class = &found->classes[c];
    for (size_t predicted = 0; predicted < classes->count; predicted++) {
        double count = found->confusion[c * classes->count + predicted];
        add_row(results, SHEET_CONFUSION,
                (struct figure){SUBJECT(subject), .item = classes->names[c],
                                .label = classes->names[predicted], .count = count,
                                .value = count / class->utterances});
    }
    TRY(group_new(classes->pool, &tasks[classes->task].attribute, &classes->names[c], 1,
                  &subject.group));
    struct figure basis = basis_of(subject, class->recall.speakers, class->utterances);
    add_estimate(results, basis, METRIC_RECALL, &class->recall);
    add_value(results, basis, METRIC_PREDICTED_SHARE, class->predicted_share);
    add_estimate(results, basis, METRIC_RECALL_EXCESS, &class->excess);
    if (class->predicted_share == 0)
        basis.reason = "never predicted";
    add_value(results, basis, METRIC_PRECISION, class->precision);
    return VL_OK;
}

static vl_status add_classification(struct figure basis, const struct classes *classes,
                                    const struct classification *found)
{
    struct results *results = classes->results;
    size_t top = 0;
    for (size_t c = 0; c < classes->count; c++)
        if (found->classes[c].predicted_share > found->classes[top].predicted_share)
            top = c;
    add_estimate(results, basis, METRIC_WAR, &found->war);
    add_estimate(results, basis, METRIC_UAR, &found->uar);
    add_value(results, basis, METRIC_CHANCE, found->chance);
    add_value(results, basis, METRIC_MAJORITY, found->majority);
    add_value(results, basis, METRIC_TOP_PREDICTION_SHARE, found->classes[top].predicted_share);
    add_value(results, basis, METRIC_INFORMATION_FLOOR, found->information_floor);
    basis.p = found->information_p;
    add_value(results, basis, METRIC_INFORMATION, found->information);

    const struct labels *values = &classes->truth;
    for (size_t a = 0; a < values->count; a++) { /* in the corpus's order, each class once */
        size_t first = 0;
        while (classes->of_value[first] != classes->of_value[a])
            first++;
        if (first == a && classes->of_value[a] != NO_GROUP)
            TRY(add_class(basis, classes, found, classes->of_value[a]));
    }
    if (found->classes[top].predicted_share > found->majority + 0.25)
        add_warning(results,
                    "On %s, the classifier %s calls %.0f%% of all utterances '%s'. A high recall "
                    "of that %s is collapse onto it, not leakage: see recall_excess.",
                    basis.system, basis.model, 100 * found->classes[top].predicted_share,
                    classes->names[top], tasks[classes->task].attribute);
    return VL_OK;
}

/* One classifier on one system. */
struct identification {
    struct figure basis;
    struct estimate war;
};

static vl_status identify(const struct classes *classes, size_t system,
                          struct identification *outcome)
{
    const struct dossier *dossier = classes->dossier;
    const struct cohort *cohort = &dossier->cohort;
    const char **labels = evidence_of(dossier, classes->model, system, PART_TEST)->predictions;
    struct figure subject = plain_subject(dossier, system, classes->model, classes->task);
    struct prediction *predictions = POOL_NEW(classes->pool, struct prediction, cohort->count);
    if (!predictions)
        return FAIL_MEMORY();
    size_t count = 0;
    for (size_t i = 0; labels && i < cohort->count; i++) {
        uint32_t speaker = cohort->speaker.of[i], value = classes->truth.of[speaker];
        if (value == NO_GROUP || classes->of_value[value] == NO_GROUP)
            continue;
        uint32_t predicted = NO_GROUP;
        TRY(find_class(classes, labels[cohort->rows[i]], &predicted));
        predictions[count++] = (struct prediction){speaker, classes->of_value[value], predicted};
    }
    if (count == 0) {
        add_missing(classes->results, subject, METRIC_WAR,
                    !labels && classes->truth.count
                        ? kinds[OUTPUT_PREDICTIONS].no_output
                        : say(&classes->results->store,
                              classes->truth.count ? "no %s maps to a label"
                                                   : "the corpus has no %s labels",
                              tasks[classes->task].attribute));
        return VL_OK;
    }
    struct classification found;
    TRY(measure_classification(classes->pool, &dossier->bootstrap, predictions, count,
                               classes->count, seed_of(dossier, STREAM_TESTS), &found));
    *outcome = (struct identification){basis_of(subject, found.war.speakers, count), found.war};
    return add_classification(outcome->basis, classes, &found);
}

static vl_status run_classifier(struct classes *classes)
{
    const struct settings *settings = classes->dossier->settings;
    TRY(find_classes(classes));
    struct identification *outcomes =
        POOL_NEW(classes->pool, struct identification, settings->system_count);
    if (!outcomes)
        return FAIL_MEMORY();
    for (size_t s = 0; s < settings->system_count; s++) {
        outcomes[s].war.value = NAN;
        if (model_applies(&settings->models[classes->model], s))
            TRY(identify(classes, s, &outcomes[s]));
    }

    for (size_t s = 0; s < settings->system_count; s++)
        for (size_t other = 0; other < s; other++)
            add_difference(classes->results, outcomes[s].basis, METRIC_WAR_DIFFERENCE,
                           settings->systems[other].name, &outcomes[s].war, &outcomes[other].war);
    correct_differences(classes->results);
    return VL_OK;
}

vl_status run_classification(const struct dossier *dossier, enum task task,
                             struct findings *findings)
{
    struct results *results = &findings->results;
    for (size_t m = 0; m < dossier->settings->model_count; m++) {
        if (!model_gives(dossier, m, OUTPUT_PREDICTIONS) ||
            !same(predicted_attribute(dossier, m), tasks[task].attribute))
            continue;
        struct classes *classes = STORE_NEW(&results->store, struct classes, 1);
        if (!classes)
            return FAIL_MEMORY();
        *classes = (struct classes){dossier, results, &results->store.pool, task, .model = m};
        TRY(blame(dossier->settings->models[m].name, run_classifier(classes)));
    }
    return VL_OK;
}
