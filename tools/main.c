#include "base/guard.h"
#include "tools/commands.h"
#include "tools/interrupt.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = {
    &pull_command,    &models_command,   &convert_command,    &inspect_command,   &embed_command,
    &compare_command, &classify_command, &transcribe_command, &anonymise_command, &train_command,
    &audit_command,   &report_command,   &eval_command,       &cache_command,     &trace_command,
    &diff_command,    &bench_command,    &selftest_command,
};

static void print_overview(FILE *stream)
{
    fputs(
        "usage: voxleak COMMAND [OPTION]...\n\n"
        "Runs speaker and accent models, and measures what voice anonymisation leaves behind.\n\n",
        stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`voxleak COMMAND --help` describes one; `voxleak --version` gives the version.\n",
          stream);
}

static enum exit_code dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        print_overview(stdout);
        return EXIT_OK;
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("voxleak %s\n", vl_version());
        return EXIT_OK;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i]->name) == 0) {
            struct call call = {.command = commands[i], .argc = argc, .argv = argv};
            guard_begin();
            enum exit_code code = commands[i]->run(&call);
            guard_end();
            pool_free(&call.pool);
            return code;
        }
    }
    return exit_with(
        FAIL(VL_ERROR_ARGUMENT, "no command '%s'; `voxleak --help` lists them", argv[0]));
}

int main(int argc, char **argv)
{
    interrupts_catch();
    enum exit_code code = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        code = exit_with(FAIL_ERRNO("cannot write standard output"));
    interrupts_yield();
    return (int)code;
}
