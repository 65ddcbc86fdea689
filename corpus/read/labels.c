/* A corpus's speakers and attributes: one spelling for each, and joining a speaker table. */
#include "corpus/read/layouts.h"

#include "base/names.h"
#include "base/table.h"

#include <stdlib.h>
#include <string.h>

/* A longer copy of an array of strings, filled up with "". */
static const char **lengthen(struct pool *pool, const char **items, size_t count, size_t new_count)
{
    const char **longer = POOL_NEW(pool, const char *, new_count);
    for (size_t i = 0; longer && i < new_count; i++)
        longer[i] = i < count ? items[i] : "";
    return longer;
}

vl_status corpus_widen(struct corpus *corpus, const struct attributes *more)
{
    struct attributes *own = &corpus->attributes;
    size_t before = own->count;
    const char **names = lengthen(&corpus->pool, own->names, before, before + more->count);
    if (!names)
        return VL_ERROR_MEMORY;
    own->names = names;
    for (size_t i = 0; i < more->count; i++)
        if (attribute_index(own, more->names[i]) == NO_ATTRIBUTE)
            names[own->count++] = more->names[i];
    for (size_t i = 0; own->count > before && i < corpus->count; i++) {
        const char ***values = &corpus->utterances[i].values;
        if (!(*values = lengthen(&corpus->pool, *values, before, own->count)))
            return VL_ERROR_MEMORY;
    }
    return VL_OK;
}

static const char **utterance_values(const void *utterances, size_t index)
{
    return ((const struct utterance *)utterances)[index].values;
}

static vl_status unify_attributes(struct corpus *corpus)
{
    return unify_values(&corpus->pool, &corpus->attributes, corpus->count, utterance_values,
                        corpus->utterances);
}

static vl_status warn_of_spellings(const char *name, const struct speaker_spellings *found,
                                   struct problems *problems)
{
    if (found->unknown)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: the speaker '%s' is taken for a missing value; if it is a person, "
                         "give them another name",
                         name, found->unknown));
    if (found->rounded)
        TRY(problems_doubt(problems, name,
                           "%s: the speaker '%s' looks like an id that a spreadsheet has rounded, "
                           "and may stand for several people; save that column as text",
                           name, found->rounded));
    if (found->merged[0])
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: speakers such as '%s' and '%s' are taken for one person; if they "
                         "are two, give one another name",
                         name, found->merged[0], found->merged[1]));
    if (found->alike[0])
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: speakers such as '%s' and '%s' are taken for two people; if they "
                         "are one, spell them alike",
                         name, found->alike[0], found->alike[1]));
    return VL_OK;
}

/* Diarisers and call centres begin anew in each recording, so that one SPEAKER_00 is many people.
 * The sign is such a name in every recording, beside others. `sets` is zeroed scratch. */
static vl_status doubt_local_names(const struct corpus *corpus, struct names sets[3],
                                   struct problems *problems)
{
    struct names *recordings = &sets[0], *speakers = &sets[1], *meetings = &sets[2];
    uint32_t *recording_counts = POOL_NEW(&speakers->pool, uint32_t, corpus->count);
    for (size_t i = 0; recording_counts && i < corpus->count; i++) {
        const struct utterance *u = &corpus->utterances[i];
        if (!*u->speaker || !(has_times(u->segment) || u->segment.channel > 0))
            continue;
        uint32_t recording, speaker, meeting;
        char both[24];
        size_t known = meetings->count;
        TRY(names_add(recordings, u->command ? u->command : utterance_name(u), &recording));
        TRY(names_add(speakers, u->speaker, &speaker));
        snprintf(both, sizeof both, "%u %u", recording, speaker);
        TRY(names_add(meetings, both, &meeting));
        recording_counts[speaker] += meeting == known;
    }
    if (!recording_counts)
        return VL_ERROR_MEMORY;
    bool are_shared = recordings->count > 1 && meetings->count > recordings->count;
    for (size_t s = 0; are_shared && s < speakers->count; s++)
        if (recording_counts[s] == recordings->count &&
            is_stock_name(speaker_keys(&speakers->pool, speakers->items[s])))
            return problems_doubt(
                problems, corpus->name,
                "%s: the speaker '%s' is in all %zu recordings, and looks like a "
                "label that each gives anew; give each person a name of their own",
                corpus->name, speakers->items[s], recordings->count);
    return VL_OK;
}

vl_status corpus_unify_labels(struct corpus *corpus, const struct corpus_options *options,
                              struct problems *problems)
{
    const char ***cells = (const char ***)calloc(corpus->count + 1, sizeof *cells);
    if (!cells)
        return FAIL_MEMORY();
    for (size_t i = 0; i < corpus->count; i++)
        cells[i] = &corpus->utterances[i].speaker;
    struct speaker_spellings found;
    vl_status status = unify_speakers(cells, corpus->count, &found);
    free((void *)cells);
    TRY(status);
    TRY(unify_attributes(corpus));
    if (options->audio_only)
        return VL_OK;
    TRY(warn_of_spellings(corpus->name, &found, problems));
    struct names sets[3] = {0};
    status = doubt_local_names(corpus, sets, problems);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        pool_free(&sets[i].pool);
    return status;
}

vl_status find_shared_speaker(const struct corpus *corpus, const struct corpus *other,
                              const char **shared)
{
    struct names keys = {0};
    vl_status status = VL_OK;
    size_t own = 0; /* the keys of `corpus` come first */
    *shared = NULL;
    for (size_t i = 0; status == VL_OK && !*shared && i < corpus->count + other->count; i++) {
        bool is_own = i < corpus->count;
        const struct utterance *u =
            is_own ? &corpus->utterances[i] : &other->utterances[i - corpus->count];
        const char *key = speaker_keys(&keys.pool, u->speaker).strict;
        uint32_t number = 0;
        status = key ? names_add(&keys, key, &number) : VL_ERROR_MEMORY;
        own = is_own ? keys.count : own;
        *shared = !is_own && *u->speaker && number < own ? u->speaker : NULL;
    }
    pool_free(&keys.pool);
    return status;
}

vl_status replace_value(struct corpus *corpus, struct utterance *utterance, int attribute,
                        const struct labelling *labelling, bool *warned, struct problems *problems)
{
    const char *name = corpus->attributes.names[attribute], **own = &utterance->values[attribute];
    bool conflict = false;
    if (!*warned)
        TRY(values_conflict(name, *own, labelling->value, &conflict));
    if (conflict)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s:%zu: its %s disagrees with %s, and is the one used: speaker '%s' has "
                         "'%s' here and '%s' there",
                         labelling->list, labelling->line, name, corpus->name, utterance->speaker,
                         labelling->value, *own));
    *warned |= conflict;
    if (*labelling->value)
        *own = labelling->value;
    return VL_OK;
}

vl_status corpus_add_speakers(struct corpus *corpus, const char *path, struct problems *problems)
{
    struct speaker_table table;
    TRY(speakers_read(&corpus->pool, path, &table));
    TRY(corpus_widen(corpus, &table.attributes));
    int columns[MAX_COLUMNS];
    bool warned[MAX_COLUMNS] = {false};
    for (size_t i = 0; i < table.attributes.count; i++)
        columns[i] = attribute_index(&corpus->attributes, table.attributes.names[i]);

    size_t unlisted = 0;
    const char *example = NULL;
    for (struct utterance *u = corpus->utterances; u < corpus->utterances + corpus->count; u++) {
        const struct speaker *speaker = speakers_find(&table, u->speaker);
        if (!speaker && !u->bad && unlisted++ == 0)
            example = u->speaker;
        for (size_t i = 0; speaker && i < table.attributes.count; i++)
            TRY(replace_value(corpus, u, columns[i],
                              &(struct labelling){speaker->values[i], path, speaker->line},
                              &warned[i], problems));
    }
    if (unlisted > 0)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s lacks the speakers of %zu of %zu utterances, such as '%s'", path,
                         unlisted, corpus->count, example));
    return unify_attributes(corpus);
}
