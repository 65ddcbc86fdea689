/* What an audit is asked to do. docs/audit.md gives the flag behind each field. */
#ifndef AUDIT_INPUTS_SETTINGS_H
#define AUDIT_INPUTS_SETTINGS_H

#include "audit/trials/design.h"
#include "metrics/detection.h"
#include "metrics/words.h"
#include "results/requirements.h"

enum { ORIGINAL = 0 }; /* the first system */

/* The sets of audio that a system may come with. */
enum part {
    PART_TEST,  /* a copy of each original utterance */
    PART_ENROL, /* a second copy of each, anonymised independently */
    PART_FIT,   /* other speakers, for the back end */
    PART_COUNT
};

/* How often a system draws a new pseudo-voice. */
enum level { LEVEL_UNKNOWN, LEVEL_UTTERANCE, LEVEL_SPEAKER, LEVEL_FIXED };

struct system {
    const char *name;
    const char *corpora[PART_COUNT]; /* paths, or NULL */
    enum level level;
    const char *validation; /* the retrained attacker's scores on its own held-out data, or NULL */
    bool trusted;           /* signs of broken output do not bar a verdict */
};

struct audit_model {
    const char *name;
    const char *source;          /* for vl_model_open; NULL if its outputs are imported */
    size_t retrained_for;        /* a system, or ORIGINAL for a pretrained model */
    bool standardise;            /* as a probe is */
    const char *attribute;       /* what its imported predictions name; NULL for the accent */
    const char *training_corpus; /* if the audit trains it; it then has no source */
};

/* A file of what one model made of one part of one system. */
struct import {
    enum output_kind kind;
    size_t model, system;
    enum part part;
    const char *path;
};

struct accent_alias {
    const char *accent, *label; /* a label of "" leaves the accent out */
};

enum pairs { PAIRS_WEIGHTED, PAIRS_UNWEIGHTED, PAIRS_BENCHMARK, PAIRS_SAMPLED };

enum backend {
    BACKEND_WCCN, /* centre, then whiten by the shrunk within-class covariance */
    BACKEND_LDA,  /* then keep only the directions in which the class means differ */
    BACKEND_NONE
};

struct settings {
    struct system *systems;
    struct audit_model *models;
    struct import *imports;
    struct accent_alias *aliases;
    struct requirement *requirements;
    const char **attributes; /* to group by */
    size_t system_count, model_count, import_count, alias_count, requirement_count, attribute_count;
    const char **inferred; /* further attributes to infer */
    size_t inferred_count;
    const char *speaker_table; /* or NULL */

    enum pairs pairs;
    size_t quota;                 /* for PAIRS_SAMPLED */
    const char *trials, *enrolls; /* an imported list, and who is enrolled with what; or NULL */
    struct trial_rules rules;
    size_t variations, benchmark_speakers;
    bool own_copy;

    bool no_undo, no_pitch;
    enum backend backend;
    size_t folds;
    size_t train_epochs; /* 0 for the recipe's own */
    enum eer_variant eer;
    bool nearest_threshold, nontargets_first; /* the ways of bt4vt and of VoicePrivacy */
    enum normalisation words;
    size_t replicates;
    uint64_t seed;

    bool pairs_chosen, eer_chosen; /* if not, VoicePrivacy's folders bring their own */
    vl_precision precision;
    const char *const *arguments; /* for the record */
    size_t argument_count;
};

/* The defaults, with the original speech as the only system. */
vl_status settings_start(struct pool *pool, struct settings *settings);

/* settings->system_count if there is none. */
size_t find_system(const struct settings *settings, const char *name);

/* A system or a model comes into being when it is first named. All three borrow their strings. */
vl_status name_system(struct pool *pool, struct settings *settings, const char *name,
                      size_t *index);
vl_status name_model(struct pool *pool, struct settings *settings, struct audit_model model,
                     size_t *index);
vl_status add_import(struct pool *pool, struct settings *settings, struct import import);

/* Refuses settings that do not go together. */
vl_status settings_check(const struct settings *settings);

/* The names of the choices, as flags take them and run.json records them. Each ends with NULL. */
extern const char *const level_names[];
extern const char *const pairs_names[];
extern const char *const impostors_names[];
extern const char *const backend_names[];
extern const char *const words_names[];

#endif
