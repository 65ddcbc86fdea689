/* The flags of `voxleak audit`, as an audit's settings. */
#ifndef TOOLS_AUDIT_OPTIONS_H
#define TOOLS_AUDIT_OPTIONS_H

#include "audit/inputs/settings.h"
#include "tools/batch.h"

struct audit_output {
    const char *folder; /* NULL only under --shard */
    bool tables;
};

/* Calls parse_options, so it comes first. The settings live in the call's pool. */
vl_status parse_audit_options(struct call *call, struct batch *batch, struct settings *settings,
                              struct audit_output *output);

/* ---- Systems, models and imported files (audit_sources.c) ---- */

/* As typed. */
struct source_flags {

    struct string_list corpora[PART_COUNT], levels, validations, trusted;
    struct string_list models, retrained, trained, imports[OUTPUT_KINDS], standardised;
};

vl_status parse_sources(struct pool *pool, const struct source_flags *flags,
                        struct settings *settings);

/* Cuts a copy of NAME=VALUE at its first '='. `form` describes it in the message of a failure. */
vl_status split_assignment(struct pool *pool, const char *form, const char *text, char **name,
                           const char **value);

/* The index of `text` among `names`, whatever its letter case. */
vl_status find_choice(const char *flag, const char *text, const char *const *names, int *choice);

#endif
