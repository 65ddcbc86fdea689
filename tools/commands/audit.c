#include "audit/run/audit.h"
#include "base/file.h"
#include "report/grid.h"
#include "report/terminal.h"
#include "tools/audit_options.h"
#include "tools/commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void begin_step(void *batch, const char *step)
{
    batch_step(batch, step);
}

/* Before the slow step, so that hours of work do not end in a folder that cannot be written. */
static vl_status prepare_folder(const char *folder)
{
    TRY(make_folders(folder, ACCESS_USUAL));
    if (access(folder, W_OK | X_OK) != 0)
        return FAIL(VL_ERROR_FILE, "cannot write in %s: %s", folder, strerror(errno));
    return VL_OK;
}

static vl_status present(const struct call *call, const struct audit *audit, const char *folder)
{
    for (size_t i = 0; !call->quiet && i < audit->own_warnings; i++) {
        fputs("voxleak: note: ", stderr);
        print_plain(stderr, audit->results.warnings.items[i]);
        fputc('\n', stderr);
    }
    TRY(call->json ? print_json(audit_json(audit))
                   : print_results(stdout, &audit->results, &audit->verdicts));
    fflush(stdout);
    notice(call, "the report is %s/report.html, and every figure is in results.csv beside it",
           folder);
    return VL_OK;
}

static vl_status carry_out(struct audit *audit, struct batch *batch, const char *folder)
{
    vl_status read = audit_read(audit);
    if (read != VL_OK) { /* what was found until then is still worth listing */
        char message[MESSAGE_SIZE];
        snprintf(message, sizeof message, "%s", vl_last_error());
        batch_review(batch);
        return FAIL(read, "%s", message);
    }
    TRY(batch_review(batch));
    TRY(audit_plan(audit));
    if (!batch->shard)
        TRY(prepare_folder(folder));

    size_t errors = batch->problems.errors;
    TRY(audit_extract(audit));
    TRY(batch_review(batch));
    if (batch->shard)
        return VL_OK;
    if (batch->problems.errors > errors)
        TRY(audit_plan(audit));

    TRY(audit_measure(audit));
    progress_end(&batch->progress);
    TRY(audit_write(audit, folder));
    return present(batch->call, audit, folder);
}

static enum exit_code run(struct call *call)
{
    struct batch batch = {0};
    struct settings settings;
    const char *folder;
    vl_status status = parse_audit_options(call, &batch, &settings, &folder);
    if (status != VL_OK)
        return status == VL_ERROR_ARGUMENT ? usage_error(call, "%s", vl_last_error())
                                           : exit_with(status);

    struct audit audit = {.settings = &settings,
                          .reading = &batch.corpus,
                          .running = &batch.extract,
                          .problems = &batch.problems,
                          .announce = begin_step,
                          .user = &batch};
    status = batch_begin(call, &batch);
    if (status == VL_OK)
        status = carry_out(&audit, &batch, folder);
    enum decision decision = audit.verdicts.worst;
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
        "tasks that it can do: verification, accent identification or word error rate.",
    .run = run,
};
