#include "tools/commands.h"

#include "audit/run/audit.h"
#include "report/terminal.h"

static vl_status rebuild(struct call *call, struct report *report, const struct string_list *chosen,
                         const char *folder, bool tables)
{
    struct string_list systems;
    TRY(split_words(&call->pool, chosen, &systems));
    struct output_folder output = {0};
    vl_status status = audit_report_again(call->operands.items[0], systems.items, systems.count,
                                          folder, &output, report);
    print_notes(&output.notes);
    pool_free(&output.notes.pool);
    TRY(status);
    if (tables && !call->json)
        TRY(print_tables(stdout, report));
    TRY(call->json ? print_json(report_json(report)) : print_answer(stdout, report));
    fflush(stdout);
    notice(call, "the report is %s/report.html", folder);
    return VL_OK;
}

static enum exit_code run(struct call *call)
{
    struct string_list systems = {0};
    const char *folder = NULL;
    bool tables = false;
    const struct flag flags[] = {
        {"system", 0, "A,B", "only these systems, beside the original speech", .list = &systems},
        {"output", 'o', "DIR", "where the report goes (default: beside the results)",
         .text = &folder},
        {"tables", 0, NULL, "print every table before the answer", .on = &tables},
    };
    parse_options(call, flags, COUNT_OF(flags));
    if (call->operands.count != 1)
        return usage_error(call, "give one folder, made by `voxleak audit -o`");
    struct report report = {0};
    vl_status status =
        rebuild(call, &report, &systems, folder ? folder : call->operands.items[0], tables);
    report_close(&report);
    return exit_with(status);
}

const struct command report_command = {
    .name = "report",
    .arguments = "DIR [--system A,B] [-o DIR]",
    .summary = "Write an audit's report anew from its result files",
    .details = "It runs no model, and changes no result file.",
    .run = run,
};
