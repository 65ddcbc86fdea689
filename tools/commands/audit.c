#include "audit/run/audit.h"

#include "report/grid.h"
#include "report/terminal.h"
#include "tools/audit_options.h"
#include "tools/commands.h"
#include "tools/training.h"

static void begin_step(void *batch, const char *step)
{
    batch_step(batch, step);
}

static vl_status review(void *batch)
{
    return batch_review(batch);
}

static vl_status present(const struct call *call, struct audit *audit, bool tables)
{
    for (size_t i = 0; !call->quiet && i < audit->own_warnings; i++) {
        fputs("voxleak: note: ", stderr);
        print_plain(stderr, audit->findings.results.warnings.items[i]);
        fputc('\n', stderr);
    }
    if (tables && !call->json)
        TRY(print_tables(stdout, &audit->report));
    TRY(call->json ? print_json(audit_json(audit)) : print_answer(stdout, &audit->report));
    fflush(stdout);
    notice(call, "the report is %s/report.html, and every figure is in results.csv beside it",
           audit->folder);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct batch batch = {0};
    struct settings settings;
    struct audit_output output;
    vl_status status = parse_audit_options(call, &batch, &settings, &output);
    if (status != VL_OK)
        return status == VL_ERROR_ARGUMENT ? usage_error(call, "%s", vl_last_error())
                                           : exit_with(status);

    struct training_display display = {.batch = &batch};
    struct audit audit = {&batch.corpus,
                          &batch.problems,
                          output.folder,
                          begin_step,
                          review,
                          &batch,
                          {show_training, &display},
                          .dossier = {&settings, .running = &batch.extract}};
    status = batch_begin(call, &batch);
    if (status == VL_OK)
        status = audit_run(&audit);
    progress_end(&batch.progress);
    print_notes(&audit.output.notes);
    if (status == VL_OK && !batch.shard)
        status = present(call, &audit, output.tables);
    enum decision decision = audit.rulings.worst;
    batch_end(&batch);
    audit_free(&audit);
    if (status != VL_OK || decision == DECISION_MET)
        return exit_with(status);
    return decision == DECISION_MISSED ? EXIT_THRESHOLD : EXIT_TOO_LITTLE_DATA;
}

const struct command audit_command = {
    .name = "audit",
    .arguments = "--original CORPUS [--system NAME=CORPUS]... -m MODEL... -o DIR [--by sex,accent]",
    .summary = "Measure who can still be identified after anonymisation, and at what cost",
    .details =
        "A CORPUS is a manifest, a Kaldi folder or a folder with a sub-folder for each speaker.\n"
        "Kaldi folders with `trials` are scored by VoicePrivacy's protocol. Each model gets the\n"
        "tasks that it can do: verification, accent identification or word error rate.\n"
        "A system's audio also gets the correlation of its pitch with the original's, which needs\n"
        "no model or text: --require 'pitch-correlation>=0.5'.",
    .run = run,
};
