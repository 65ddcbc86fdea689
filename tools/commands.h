/* The commands, one file each under commands/. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "tools/cli.h"

extern const struct command pull_command __attribute__((weak));
extern const struct command models_command __attribute__((weak));
extern const struct command convert_command __attribute__((weak));
extern const struct command inspect_command __attribute__((weak));
extern const struct command embed_command __attribute__((weak));
extern const struct command compare_command __attribute__((weak));
extern const struct command classify_command __attribute__((weak));
extern const struct command transcribe_command __attribute__((weak));
extern const struct command anonymise_command __attribute__((weak));
extern const struct command audit_command __attribute__((weak));
extern const struct command eval_command __attribute__((weak));
extern const struct command cache_command __attribute__((weak));
extern const struct command trace_command __attribute__((weak));
extern const struct command diff_command __attribute__((weak));
extern const struct command bench_command __attribute__((weak));
extern const struct command selftest_command __attribute__((weak));

#endif
