/* What the steps share, and the last of them. */
#include "audit/run/audit.h"

#include "base/file.h"
#include "base/random.h"
#include "models/model.h"
#include "report/report.h"

#include <stdarg.h>

bool model_gives(const struct audit *audit, size_t model, enum output_kind kind)
{
    const vl_model *open = audit->models[model];
    if (open)
        return kind == OUTPUT_EMBEDDINGS    ? vl_model_embedding_size(open) > 0
               : kind == OUTPUT_PREDICTIONS ? vl_model_label_count(open) > 0
                                            : vl_model_transcribes(open) != 0;
    const struct settings *settings = audit->settings;
    for (size_t i = 0; i < settings->import_count; i++)
        if (settings->imports[i].model == model && settings->imports[i].kind == kind)
            return true;
    return false;
}

enum eer_variant eer_variant_of(const struct audit *audit)
{
    return audit->challenge.count && !audit->settings->eer_chosen ? EER_SPEECHBRAIN
                                                                  : audit->settings->eer;
}

bool is_standardised(const struct audit *audit, size_t model)
{
    return audit->settings->models[model].standardise ||
           (audit->models[model] && model_info(audit->models[model])->is_probe);
}

bool has_separate_enrolment(const struct audit *audit, size_t system)
{
    const struct settings *settings = audit->settings;
    for (size_t i = 0; i < settings->import_count; i++)
        if (settings->imports[i].system == system && settings->imports[i].part == PART_ENROL)
            return true;
    return settings->systems[system].corpora[PART_ENROL] != NULL;
}

const char *part_name(struct audit *audit, size_t system, enum part part)
{
    static const char *const suffixes[PART_COUNT] = {"", "/enrol", "/fit"};
    return pool_printf(&audit->pool, "%s%s", audit->settings->systems[system].name, suffixes[part]);
}

uint64_t seed_of(const struct audit *audit, enum stream stream)
{
    return random_bits(audit->settings->seed, stream);
}

vl_status announce(struct audit *audit, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *step = pool_strdup(&audit->pool, text);
    if (!step)
        return FAIL_MEMORY();
    audit->announce(audit->user, step);
    return VL_OK;
}

vl_status record_input(struct audit *audit, const char *role, const char *path,
                       struct digest digest)
{
    struct input *inputs =
        pool_grow(&audit->pool, audit->inputs, audit->input_count, sizeof *inputs);
    if (!inputs || !role)
        return FAIL_MEMORY();
    inputs[audit->input_count++] = (struct input){role, path, digest};
    audit->inputs = inputs;
    return VL_OK;
}

vl_status record_file(struct audit *audit, const char *role, const char *path)
{
    struct digest digest;
    TRY(digest_file(path, &digest));
    return record_input(audit, role, path, digest);
}

static vl_status write_trial_lists(const struct audit *audit, const char *folder)
{
    static const char *const names[TRAIT_COUNT] = {"speaker", "accent"};
    char stem[PATH_MAX];
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        const struct trial_plan *plan = &audit->plans[trait];
        TRY(path_printf(stem, "%s/trials/%s", folder, names[trait]));
        if (plan->missing)
            design_withdraw(stem);
        else
            TRY(design_export(&plan->designs[DESIGN_MAIN], &audit->cohort, stem));
    }
    const struct trial_plan *plan = &audit->plans[TRAIT_SPEAKER];
    for (size_t i = DESIGN_VARIATIONS;; i++) {
        TRY(path_printf(stem, "%s/trials/variation-%zu", folder, i - DESIGN_VARIATIONS + 1));
        if (i < plan->count)
            TRY(design_export(&plan->designs[i], &audit->cohort, stem));
        else if (!design_withdraw(stem))
            return VL_OK;
    }
}

static vl_status write_record(const struct audit *audit, const char *path)
{
    struct output output;
    TRY(output_open(&output, path, ACCESS_USUAL));
    json_t *record = audit_record(audit);
    json_dumpf(record, output.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', output.stream);
    vl_status status = record ? VL_OK : FAIL_MEMORY();
    json_decref(record);
    return output_close(&output, status);
}

/* run.json goes first and comes back after the CSV files, so where it is they are all of one run.
 */
vl_status audit_write(struct audit *audit, const char *folder)
{
    char record[PATH_MAX], page[PATH_MAX];
    TRY(path_printf(record, "%s/run.json", folder));
    TRY(path_printf(page, "%s/report.html", folder));
    remove(record); /* if it cannot go, it cannot be replaced either, and that is reported */
    remove(page);
    TRY(results_write(&audit->results, folder));
    TRY(write_trial_lists(audit, folder));
    TRY(write_challenge_files(audit, folder));
    TRY(write_record(audit, record));
    return report_write(folder);
}

void audit_free(struct audit *audit)
{
    for (size_t m = 0; audit->models && m < audit->settings->model_count; m++)
        vl_model_close(audit->models[m]);
    for (size_t s = 0; audit->corpora && s < audit->settings->system_count; s++)
        for (enum part part = 0; part < PART_COUNT; part++)
            corpus_free(&audit->corpora[s][part]);
    challenge_free(&audit->challenge);
    pool_free(&audit->results.pool);
    pool_free(&audit->plan_pool);
    pool_free(&audit->pool);
}
