/* What the commands share: options, messages and exit codes. */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include "base/names.h"

#include <jansson.h>
#include <stdbool.h>

enum exit_code { EXIT_OK, EXIT_FAILED, EXIT_USAGE, EXIT_THRESHOLD, EXIT_TOO_LITTLE_DATA };

struct string_list {
    const char **items;
    size_t count;
};

/* One run of the program. */
struct call {
    const struct command *command;
    int argc;
    char **argv;      /* from the command's name on */
    struct pool pool; /* freed when the command returns */

    /* Set by parse_options. */
    struct string_list operands;
    int threads;     /* at least 1 */
    const char *isa; /* NULL for the fastest */
    vl_precision precision;
    bool json, quiet;
};

struct command {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *details; /* more for --help, or NULL */
    enum exit_code (*run)(struct call *call);
};

/* Exactly one of the targets is set. One left alone keeps its default. */
struct flag {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* NULL for a switch */
    const char *help;
    bool *on;
    const char **text;
    struct string_list *list; /* may be repeated */
    long *integer;
    double *number;
};

/* Reads the command's flags, the common options and the operands. It does not return after
 * --help or a wrong call, so it comes before anything that needs cleaning up. */
void parse_options(struct call *call, const struct flag *flags, size_t count);

/* The words of every item, which commas separate. */
vl_status split_words(struct pool *pool, const struct string_list *list, struct string_list *words);

/* Prints what is wrong with the call, and the usage line. Returns EXIT_USAGE. */
PRINTF_LIKE(2) enum exit_code usage_error(const struct call *call, const char *format, ...);

/* Prints the message of a failure. Returns the exit code that goes with the status. */
enum exit_code exit_with(vl_status status);

/* A line on standard error, unless --quiet. */
PRINTF_LIKE(2) void notice(const struct call *call, const char *format, ...);

/* What became of the user's files, which is said even under --quiet. */
void print_notes(const struct names *notes);

/* Prints a value on standard output and releases it. NULL is taken as a lack of memory. */
vl_status print_json(json_t *value);

/* A context with the call's --threads and --isa. */
vl_status open_context(const struct call *call, const vl_model *model, vl_context **context);

#endif
