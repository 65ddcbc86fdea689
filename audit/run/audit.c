/* The order of the steps, what they share, and the last of them. */
#include "audit/run/audit.h"

#include "base/guard.h"
#include "report/report.h"

const char *part_name(struct audit *audit, size_t system, enum part part)
{
    static const char *const suffixes[PART_COUNT] = {"", "/enrol", "/fit"};
    return SAY(audit, "%s%s", audit->dossier.settings->systems[system].name, suffixes[part]);
}

vl_status record_input(struct audit *audit, const char *role, const char *path,
                       struct digest digest)
{
    return POOL_APPEND(&audit->pool, audit->inputs, audit->input_count,
                       (struct input){role, path, digest});
}

vl_status record_file(struct audit *audit, const char *role, const char *path)
{
    struct digest digest;
    TRY(digest_file(path, &digest));
    return record_input(audit, role, path, digest);
}

static vl_status write_trial_lists(const struct audit *audit, const char *folder)
{
    char stem[PATH_MAX];
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        const struct trial_plan *plan = &audit->dossier.plans[trait];
        TRY(path_printf(stem, "%s/trials/%s", folder, tasks[TASK_SPEAKER + trait].name));
        if (!plan->missing)
            TRY(design_export(&plan->designs[DESIGN_MAIN], &audit->dossier.cohort, stem));
    }
    const struct trial_plan *plan = &audit->dossier.plans[TRAIT_SPEAKER];
    for (size_t i = DESIGN_VARIATIONS; i < plan->count; i++) {
        TRY(path_printf(stem, "%s/trials/variation-%zu", folder, i - DESIGN_VARIATIONS + 1));
        TRY(design_export(&plan->designs[i], &audit->dossier.cohort, stem));
    }
    return VL_OK;
}

static vl_status write_record(struct audit *audit, const char *path)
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

static vl_status write_folder(struct audit *audit, const char *folder)
{
    char record[PATH_MAX];
    TRY(path_printf(record, "%s/run.json", folder));
    TRY(results_write(&audit->findings.results, folder));
    TRY(write_trial_lists(audit, folder));
    TRY(write_challenge_files(audit, folder));
    TRY(write_record(audit, record));
    TRY(report_open(folder, NULL, 0, &audit->report));
    return report_write(&audit->report, folder);
}

static vl_status measure(struct audit *audit)
{
    static task_runner *const runners[OUTPUT_KINDS] = {run_verification, run_classification,
                                                       run_recognition};
    for (enum task task = 1; task < TASK_COUNT; task++) {
        task_runner *run = task == TASK_ATTRIBUTE ? run_inference
                           : task == TASK_EMOTION ? run_emotion
                           : task == TASK_PITCH   ? run_pitch
                                                  : runners[tasks[task].kind];
        if (run == run_verification) /* the others take little time */
            ANNOUNCE(audit, "%s verification", tasks[task].name);
        struct audit *own =
            task == TASK_EMOTION && audit->emotion_sets ? audit->emotion_sets : audit;
        TRY(run(&own->dossier, task, &audit->findings));
    }
    add_caveats(audit);
    TRY(audit_judge(audit));
    return audit->findings.results.store.failed ? FAIL_MEMORY() : VL_OK;
}

static vl_status take_steps(struct audit *audit)
{
    bool is_shard = audit->dossier.running->shard.count > 0;
    TRY(settings_check(audit->dossier.settings));
    vl_status read = audit_read(audit);
    read = read == VL_OK ? read_emotion_sets(audit) : read;
    if (read != VL_OK) { /* what was found until then is still worth listing */
        char message[MESSAGE_SIZE];
        snprintf(message, sizeof message, "%s", vl_last_error());
        audit->review(audit->user);
        return FAIL(read, "%s", message);
    }
    TRY(audit->review(audit->user));
    TRY(audit_plan(&audit->dossier)); /* so that its faults show early */

    TRY(audit_train(audit));
    size_t errors = audit->problems->errors;
    TRY(audit_extract(audit));
    TRY(run_emotion_sets(audit));
    TRY(audit->review(audit->user));
    if (!is_shard && audit->problems->errors > errors)
        TRY(audit_plan(&audit->dossier));
    TRY(audit_undo(audit));
    if (is_shard)
        return VL_OK;
    TRY(measure(audit));
    return write_folder(audit, audit->output.staging);
}

vl_status audit_run(struct audit *audit)
{
    guard_begin();
    vl_status status = folder_close(&audit->output, take_steps(audit));
    guard_end();
    return status;
}

static void free_one(struct audit *audit)
{
    for (size_t m = 0; audit->dossier.models && m < audit->dossier.settings->model_count; m++)
        vl_model_close(audit->dossier.models[m]);
    for (size_t s = 0; audit->dossier.corpora && s < audit->dossier.settings->system_count; s++)
        for (enum part part = 0; part < PART_COUNT; part++)
            corpus_free(&audit->dossier.corpora[s][part]);
    report_close(&audit->report);
    for (size_t m = 0; audit->training_corpora && m < audit->dossier.settings->model_count; m++)
        corpus_free(&audit->training_corpora[m]);
    challenge_free(&audit->dossier.challenge);
    pool_free(&audit->findings.results.store.pool);
    pool_free(&audit->dossier.plan_pool);
    pool_free(&audit->output.notes.pool);
    pool_free(&audit->pool);
}

void audit_free(struct audit *audit)
{
    if (audit->emotion_sets)
        free_one(audit->emotion_sets);
    free_one(audit);
}
