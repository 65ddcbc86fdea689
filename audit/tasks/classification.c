/* Accent identification: how often a classifier still names the speaker's accent. */
#include "audit/tasks/tasks.h"

#include "audit/tasks/accent_names.h"
#include "metrics/classification.h"

#include <string.h>

enum { MAX_CLASSES = 1024 };

/* One classifier's labels, set against the corpus's accents. */
struct classes {
    size_t model;
    const char **labels, **folded; /* [count] */
    const char **names, **groups;  /* a label that one accent maps to takes that accent's name */
    size_t count;
    uint32_t *of_accent; /* [accents]: a class, or NO_GROUP */
};

static uint32_t find_label(const struct classes *classes, const char *folded,
                           bool (*same)(const char *, const char *))
{
    for (uint32_t c = 0; c < classes->count; c++)
        if (same(classes->folded[c], folded))
            return c;
    return NO_GROUP;
}

static vl_status find_class(struct pool *pool, const struct classes *classes, const char *name,
                            uint32_t *class)
{
    const char *folded = NULL;
    TRY(fold_name(pool, name, &folded));
    *class = find_label(classes, folded, same_spelling);
    if (*class == NO_GROUP)
        *class = find_label(classes, folded, same_accent);
    return VL_OK;
}

static vl_status add_label(struct pool *pool, struct classes *classes, const char *label)
{
    const char *folded = NULL;
    TRY(fold_name(pool, label, &folded));
    if (find_label(classes, folded, same_spelling) != NO_GROUP)
        return VL_OK;
    if (classes->count == MAX_CLASSES)
        return FAIL(VL_ERROR_LIMIT, "more than %d accent labels, such as '%s'", MAX_CLASSES, label);
    classes->folded[classes->count] = folded;
    classes->labels[classes->count++] = label;
    return VL_OK;
}

/* Of imported predictions we know only the labels that occur. */
static vl_status gather_labels(struct audit *audit, struct classes *classes)
{
    const vl_model *model = audit->models[classes->model];
    for (size_t i = 0; model && i < vl_model_label_count(model); i++)
        TRY(add_label(&audit->pool, classes, vl_model_label(model, i)));
    for (size_t s = 0; !model && s < audit->settings->system_count; s++) {
        const char **predictions = evidence_of(audit, classes->model, s, PART_TEST)->predictions;
        for (size_t i = 0; predictions && i < audit->cohort.count; i++)
            TRY(add_label(&audit->pool, classes, predictions[audit->cohort.rows[i]]));
    }
    return VL_OK;
}

static vl_status map_accent(struct audit *audit, struct classes *classes, size_t index)
{
    const struct settings *settings = audit->settings;
    const char *accent = audit->cohort.accent.names[index], *label = accent;
    const char *model = settings->models[classes->model].name;
    const char *folded = NULL, *alias = NULL;
    TRY(fold_name(&audit->pool, accent, &folded));
    for (size_t i = 0; i < settings->alias_count; i++) {
        TRY(fold_name(&audit->pool, settings->aliases[i].accent, &alias));
        if (strcmp(alias, folded) == 0)
            label = settings->aliases[i].label;
    }
    uint32_t class = NO_GROUP;
    if (*label)
        TRY(find_class(&audit->pool, classes, label, &class));

    if (class == NO_GROUP && *label && audit->models[classes->model]) {
        add_warning(&audit->results,
                    "%s has no label for the accent '%s', so its speakers are left out of accent "
                    "identification; --accent-map ACCENT=LABEL gives it one.",
                    model, accent);
    } else if (class == NO_GROUP && *label) {
        /* To leave out an accent that is merely never recognised would flatter the recall. */
        add_warning(&audit->results,
                    "%s never predicts '%s', so that accent has a recall of 0; --accent-map "
                    "ACCENT=LABEL gives its label, and --accent-map ACCENT= leaves it out.",
                    model, label);
        class = classes->count;
        TRY(add_label(&audit->pool, classes, label));
    }
    classes->of_accent[index] = class;

    audit->mappings =
        pool_grow(&audit->pool, audit->mappings, audit->mapping_count, sizeof *audit->mappings);
    if (!audit->mappings)
        return FAIL_MEMORY();
    audit->mappings[audit->mapping_count++] =
        (struct accent_mapping){model, accent, class == NO_GROUP ? NULL : classes->labels[class]};
    return VL_OK;
}

static vl_status find_classes(struct audit *audit, struct classes *classes)
{
    const struct labels *accents = &audit->cohort.accent;
    classes->labels = POOL_NEW(&audit->pool, const char *, MAX_CLASSES);
    classes->folded = POOL_NEW(&audit->pool, const char *, MAX_CLASSES);
    classes->names = POOL_NEW(&audit->pool, const char *, MAX_CLASSES);
    classes->groups = POOL_NEW(&audit->pool, const char *, MAX_CLASSES);
    classes->of_accent = POOL_NEW(&audit->pool, uint32_t, accents->count);
    if (!classes->labels || !classes->folded || !classes->names || !classes->groups ||
        !classes->of_accent)
        return FAIL_MEMORY();
    TRY(gather_labels(audit, classes));
    for (size_t a = 0; a < accents->count; a++)
        TRY(map_accent(audit, classes, a));

    for (size_t c = 0; c < classes->count; c++) {
        size_t mapped = 0;
        classes->names[c] = classes->labels[c];
        for (size_t a = 0; a < accents->count; a++)
            if (classes->of_accent[a] == c)
                classes->names[c] = mapped++ ? classes->labels[c] : accents->names[a];
        if (!(classes->groups[c] = pool_printf(&audit->pool, "accent=%s", classes->names[c])))
            return FAIL_MEMORY();
    }
    return VL_OK;
}

static void add_class(struct results *results, struct subject subject,
                      const struct classes *classes, const struct classification *found, size_t c)
{
    const struct class_result *class = &found->classes[c];
    for (size_t predicted = 0; predicted < classes->count; predicted++) {
        double count = found->confusion[c * classes->count + predicted];
        add_detail(results, (struct detail){SHEET_CONFUSION,
                                            subject,
                                            {classes->names[c], classes->names[predicted]},
                                            {count, count / class->utterances}});
    }
    subject.group = classes->groups[c];
    struct figure basis = basis_of(subject, class->recall.speakers, class->utterances);
    add_estimate(results, basis, "recall", &class->recall);
    add_value(results, basis, "predicted_share", class->predicted_share);
    add_estimate(results, basis, "recall_excess", &class->excess);
    if (class->predicted_share == 0)
        basis.status = STATUS_NOT_COMPUTED "never predicted";
    add_value(results, basis, "precision", class->precision);
}

static void add_classification(struct audit *audit, struct figure basis,
                               const struct classes *classes, const struct classification *found)
{
    struct results *results = &audit->results;
    size_t top = 0;
    for (size_t c = 0; c < classes->count; c++)
        if (found->classes[c].predicted_share > found->classes[top].predicted_share)
            top = c;
    add_estimate(results, basis, "war", &found->war);
    add_estimate(results, basis, "uar", &found->uar);
    add_value(results, basis, "chance", found->chance);
    add_value(results, basis, "majority", found->majority);
    add_value(results, basis, "top_prediction_share", found->classes[top].predicted_share);
    add_value(results, basis, "mutual_information_floor", found->information_floor);
    basis.p = found->information_p;
    add_value(results, basis, "mutual_information", found->information);

    const struct labels *accents = &audit->cohort.accent;
    for (size_t a = 0; a < accents->count; a++) { /* in the corpus's order, each class once */
        size_t first = 0;
        while (classes->of_accent[first] != classes->of_accent[a])
            first++;
        if (first == a && classes->of_accent[a] != NO_GROUP)
            add_class(results, basis.subject, classes, found, classes->of_accent[a]);
    }
    if (found->classes[top].predicted_share > found->majority + 0.25)
        add_warning(results,
                    "On %s, the classifier %s calls %.0f%% of all utterances '%s'. A high recall "
                    "of that accent is collapse onto it, not leakage: see recall_excess.",
                    basis.subject.system, basis.subject.model,
                    100 * found->classes[top].predicted_share, classes->names[top]);
}

/* One classifier on one system. */
struct identification {
    struct figure basis;
    struct estimate war;
};

static vl_status identify(struct audit *audit, const struct classes *classes, size_t system,
                          struct identification *outcome)
{
    const struct cohort *cohort = &audit->cohort;
    const char **labels = evidence_of(audit, classes->model, system, PART_TEST)->predictions;
    struct subject subject = plain_subject(audit, system, classes->model, "accent-id");
    struct prediction *predictions = POOL_NEW(&audit->pool, struct prediction, cohort->count);
    if (!predictions)
        return FAIL_MEMORY();
    size_t count = 0;
    for (size_t i = 0; labels && i < cohort->count; i++) {
        uint32_t speaker = cohort->speaker.of[i], accent = cohort->accent.of[speaker];
        if (accent == NO_GROUP || classes->of_accent[accent] == NO_GROUP)
            continue;
        uint32_t predicted = NO_GROUP;
        TRY(find_class(&audit->pool, classes, labels[cohort->rows[i]], &predicted));
        predictions[count++] = (struct prediction){speaker, classes->of_accent[accent], predicted};
    }
    if (count == 0) {
        add_missing(&audit->results, subject, "war",
                    !labels                ? STATUS_NOT_COMPUTED "no predictions for this system"
                    : cohort->accent.count ? STATUS_NOT_COMPUTED "no accent maps to a label"
                                           : STATUS_NOT_COMPUTED "the corpus has no accent labels");
        return VL_OK;
    }
    struct classification found;
    TRY(measure_classification(&audit->pool, &audit->bootstrap, predictions, count, classes->count,
                               seed_of(audit, STREAM_TESTS), &found));
    *outcome = (struct identification){basis_of(subject, found.war.speakers, count), found.war};
    add_classification(audit, outcome->basis, classes, &found);
    return VL_OK;
}

static vl_status run_classifier(struct audit *audit, size_t model)
{
    const struct settings *settings = audit->settings;
    struct classes classes = {.model = model};
    TRY(find_classes(audit, &classes));
    struct identification *outcomes =
        POOL_NEW(&audit->pool, struct identification, settings->system_count);
    if (!outcomes)
        return FAIL_MEMORY();
    for (size_t s = 0; s < settings->system_count; s++) {
        outcomes[s].war.value = NAN;
        if (model_applies(&settings->models[model], s))
            TRY(identify(audit, &classes, s, &outcomes[s]));
    }

    size_t first = audit->results.figure_count;
    for (size_t s = 0; s < settings->system_count; s++)
        for (size_t other = 0; other < s; other++)
            add_difference(&audit->results, outcomes[s].basis, "war_difference",
                           settings->systems[other].name, &outcomes[s].war, &outcomes[other].war);
    correct_differences(&audit->results, first);
    return VL_OK;
}

vl_status audit_accent_id(struct audit *audit)
{
    for (size_t m = 0; m < audit->settings->model_count; m++)
        if (model_gives(audit, m, OUTPUT_PREDICTIONS))
            TRY(blame(audit->settings->models[m].name, run_classifier(audit, m)));
    return VL_OK;
}
