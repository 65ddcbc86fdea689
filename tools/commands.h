/* The commands, one file each under commands/. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "tools/cli.h"

extern const struct command pull_command;
extern const struct command models_command;
extern const struct command convert_command;
extern const struct command inspect_command;
extern const struct command embed_command;
extern const struct command compare_command;
extern const struct command classify_command;
extern const struct command transcribe_command;
extern const struct command anonymise_command;
extern const struct command train_command;
extern const struct command audit_command;
extern const struct command report_command;
extern const struct command eval_command;
extern const struct command cache_command;
extern const struct command trace_command;
extern const struct command diff_command;
extern const struct command bench_command;
extern const struct command selftest_command;

#endif
