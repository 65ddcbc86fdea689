/* Finding each original's copy in a system's corpus. */
#include "corpus/read/corpus.h"

#include "base/names.h"
#include "corpus/read/recordings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum name_kind { ID, PLACE, FOLDER_AND_STEM, STEM };

/* Tried in turn. A name counts only if it is unique in both corpora. */
static const struct {
    enum name_kind original, copy;
} rules[] = {
    {ID, ID},   {PLACE, PLACE}, {FOLDER_AND_STEM, FOLDER_AND_STEM},
    {ID, STEM}, {STEM, ID},     {STEM, STEM},
};

struct name {
    const char *text;
    size_t index;
};

struct matching {
    struct name *original_names, *copy_names;
    const struct utterance **copies; /* [original.count]; NULL until found */
    bool *taken;                     /* [system.count] */
};

static const char *name_of(const struct utterance *utterance, enum name_kind kind)
{
    const char *place = utterance->place, *stem = basename(place);
    if (kind == FOLDER_AND_STEM && stem > place) {
        const char *slash = memrchr(place, '/', (size_t)(stem - place) - 1);
        return slash ? slash + 1 : place;
    }
    return kind == ID ? utterance->id : kind == STEM ? stem : place;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

/* Fills `names` with those that occur once, sorted, and returns how many they are. */
static size_t unique_names(const struct corpus *corpus, enum name_kind kind, struct name *names)
{
    for (size_t i = 0; i < corpus->count; i++)
        names[i] = (struct name){name_of(&corpus->utterances[i], kind), i};
    qsort(names, corpus->count, sizeof *names, compare_names);
    size_t kept = 0;
    for (size_t first = 0, end; first < corpus->count; first = end) {
        for (end = first + 1; end < corpus->count && !compare_names(&names[first], &names[end]);)
            end++;
        if (end - first == 1)
            names[kept++] = names[first];
    }
    return kept;
}

static void find_copies(const struct corpus *original, const struct corpus *system,
                        const struct matching *matching)
{
    size_t missing = original->count;
    for (size_t rule = 0; missing > 0 && rule < COUNT_OF(rules); rule++) {
        size_t wanted = unique_names(original, rules[rule].original, matching->original_names);
        size_t offered = unique_names(system, rules[rule].copy, matching->copy_names);
        for (size_t i = 0; i < wanted; i++) {
            const struct name *name = &matching->original_names[i];
            const struct name *found =
                bsearch(name, matching->copy_names, offered, sizeof *name, compare_names);
            if (found && !matching->copies[name->index] && !matching->taken[found->index]) {
                matching->copies[name->index] = &system->utterances[found->index];
                matching->taken[found->index] = true;
                missing--;
            }
        }
    }
}

/* ---- Parts of recordings, whose copy may be the whole recording's ---- */

/* The originals' recordings as a corpus, under their files' names or the `recording` attribute. */
static vl_status list_recordings(const struct corpus *original, int attribute, struct names *names,
                                 uint32_t *recording_of, struct corpus *recordings)
{
    for (size_t i = 0; i < original->count; i++) {
        const struct utterance *utterance = &original->utterances[i];
        const char *name =
            attribute == NO_ATTRIBUTE ? utterance->file_place : utterance->values[attribute];
        TRY(names_add(names, name ? name : "", &recording_of[i]));
    }
    *recordings =
        (struct corpus){.utterances = POOL_NEW(&names->pool, struct utterance, names->count),
                        .count = names->count};
    for (size_t i = 0; recordings->utterances && i < names->count; i++)
        recordings->utterances[i] =
            (struct utterance){.id = names->items[i], .place = names->items[i]};
    return recordings->utterances ? VL_OK : VL_ERROR_MEMORY;
}

static bool lacks_copy(const struct corpus *original, const struct matching *matching, size_t i)
{
    struct segment part = original->utterances[i].segment;
    return !matching->copies[i] && (has_times(part) || part.channel > 0);
}

static vl_status find_whole_copies(const struct corpus *original, const struct corpus *system,
                                   int attribute, const struct matching *matching)
{
    struct names names = {0};
    struct corpus recordings;
    struct matching wholes = *matching;
    wholes.copies = POOL_NEW(&names.pool, const struct utterance *, original->count);
    wholes.taken = POOL_NEW(&names.pool, bool, system->count);
    uint32_t *recording_of = POOL_NEW(&names.pool, uint32_t, original->count);
    vl_status status = wholes.copies && wholes.taken && recording_of
                           ? list_recordings(original, attribute, &names, recording_of, &recordings)
                           : VL_ERROR_MEMORY;
    if (status == VL_OK)
        find_copies(&recordings, system, &wholes);
    for (size_t i = 0; status == VL_OK && i < original->count; i++) {
        const struct utterance *whole = wholes.copies[recording_of[i]];
        if (whole && !has_times(whole->segment) && lacks_copy(original, matching, i)) {
            matching->copies[i] = whole;
            matching->taken[whole - system->utterances] = true;
        }
    }
    pool_free(&names.pool);
    return status;
}

static vl_status find_all_copies(const struct corpus *original, const struct corpus *system,
                                 const struct matching *matching)
{
    find_copies(original, system, matching);
    size_t lacking = 0;
    for (size_t i = 0; i < original->count; i++)
        lacking += lacks_copy(original, matching, i);
    int recording = attribute_index(&original->attributes, "recording");
    if (lacking > 0 && recording != NO_ATTRIBUTE)
        TRY(find_whole_copies(original, system, recording, matching));
    return lacking > 0 ? find_whole_copies(original, system, NO_ATTRIBUTE, matching) : VL_OK;
}

/* ---- Lining them up ---- */

static vl_status note_surplus(const struct corpus *system, const bool *taken,
                              struct problems *problems)
{
    size_t surplus = 0;
    const char *example = NULL;
    for (size_t i = 0; i < system->count; i++)
        if (!taken[i] && surplus++ == 0)
            example = utterance_name(&system->utterances[i]);
    if (surplus == 0)
        return VL_OK;
    return problems_add(problems, PROBLEM_NOTICE,
                        "%s: %zu surplus of %zu utterances, not among the originals, such as %s",
                        system->name, surplus, system->count, example);
}

static vl_status line_up(const struct corpus *original, const struct corpus *system,
                         const struct matching *matching, struct utterance *lined_up,
                         struct problems *problems)
{
    for (size_t i = 0; i < original->count; i++) {
        const struct utterance *source = &original->utterances[i], *found = matching->copies[i];
        struct utterance *copy = &lined_up[i];
        *copy = found ? *found
                      : (struct utterance){.place = source->place,
                                           .list = source->list,
                                           .line = source->line,
                                           .bad = true};
        copy->id = source->id;
        copy->speaker = source->speaker;
        copy->text = source->text;
        copy->wordless = source->wordless;
        copy->values = source->values;
        if (!found && !source->bad)
            TRY(utterance_problem(system, copy, problems, PROBLEM_ERROR,
                                  "'%s' is missing from %s: nothing there has its id, its path or "
                                  "a unique stem like its own",
                                  source->id, system->name));
    }
    return note_surplus(system, matching->taken, problems);
}

/* ---- Copies that are the originals themselves ---- */

/* A recording, by whatever path or link it is reached. */
struct source {
    dev_t device;
    ino_t inode;
    const struct utterance *utterance;
};

static bool find_source(const struct utterance *utterance, struct source *source)
{
    struct stat info;
    if (!utterance->path || utterance->held || stat(utterance->path, &info) != 0)
        return false;
    *source = (struct source){info.st_dev, info.st_ino, utterance};
    return true;
}

static int compare_sources(const void *a, const void *b)
{
    const struct source *x = a, *y = b;
    int64_t x_offset = x->utterance->segment.offset, y_offset = y->utterance->segment.offset;
    if (x->device != y->device)
        return x->device < y->device ? -1 : 1;
    if (x->inode != y->inode)
        return x->inode < y->inode ? -1 : 1;
    return (x_offset > y_offset) - (x_offset < y_offset);
}

/* An original that shares audio with the copy, or NULL. `sources` are the originals', sorted. */
static const struct utterance *original_in(const struct utterance *copy,
                                           const struct source *sources, size_t count)
{
    struct source own;
    const struct source *source =
        find_source(copy, &own) ? bsearch(&own, sources, count, sizeof own, compare_sources) : NULL;
    while (source && source > sources && compare_sources(source - 1, &own) == 0)
        source--;
    for (; source && source < sources + count && compare_sources(source, &own) == 0; source++)
        if (times_overlap(source->utterance->segment, copy->segment) &&
            channels_overlap(source->utterance->segment, copy->segment))
            return source->utterance;
    return NULL;
}

/* This is no fault of one utterance, for --skip-bad to pass over: the rest are in doubt too. */
static vl_status refuse_originals(struct pool *scratch, const struct corpus *original,
                                  const struct corpus *system)
{
    struct source *sources = POOL_NEW(scratch, struct source, original->count);
    if (!sources)
        return VL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < original->count; i++)
        count += find_source(&original->utterances[i], &sources[count]);
    qsort(sources, count, sizeof *sources, compare_sources);
    for (size_t i = 0; i < system->count; i++) {
        const struct utterance *copy = &system->utterances[i];
        const struct utterance *source = original_in(copy, sources, count);
        if (source)
            return FAIL(VL_ERROR_FORMAT,
                        "%s: its copy of '%s' is %s, the same file as the original '%s', so not "
                        "anonymised; make its paths lead to the system's own files",
                        system->name, copy->id, copy->path, source->id);
    }
    return VL_OK;
}

vl_status corpus_match(const struct corpus *original, struct corpus *system,
                       struct problems *problems)
{
    struct pool scratch = {0};
    const struct matching matching = {
        .original_names = POOL_NEW(&scratch, struct name, original->count),
        .copy_names = POOL_NEW(&scratch, struct name, system->count),
        .copies = POOL_NEW(&scratch, const struct utterance *, original->count),
        .taken = POOL_NEW(&scratch, bool, system->count),
    };
    struct utterance *lined_up = calloc(original->count + 1, sizeof *lined_up);
    vl_status status = FAIL_MEMORY();
    if (lined_up && matching.original_names && matching.copy_names && matching.copies &&
        matching.taken)
        status = find_all_copies(original, system, &matching);
    if (status == VL_OK)
        status = line_up(original, system, &matching, lined_up, problems);
    pool_free(&scratch);
    if (status != VL_OK) {
        free(lined_up);
        return status;
    }
    free(system->utterances);
    system->utterances = lined_up;
    system->count = original->count;
    system->attributes = original->attributes;
    status = refuse_originals(&scratch, original, system);
    pool_free(&scratch);
    return status == VL_OK ? cut_like_originals(original, system, problems) : status;
}
