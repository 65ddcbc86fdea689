#include "audit/trials/challenge.h"

#include "base/file.h"

#include "corpus/read/layouts.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TRIALS "_trials_"

/* A path cut at its last slash. */
struct place {
    char parent[PATH_MAX];
    const char *name;
};

static bool find_place(const char *path, struct place *place)
{
    if (!realpath(path, place->parent))
        return false;
    char *slash = strrchr(place->parent, '/');
    *slash = '\0';
    place->name = slash + 1;
    return true;
}

static bool has_file(const char *root, const char *folder, const char *file)
{
    char path[PATH_MAX];
    return path_printf(path, "%s/%s/%s", root, folder, file) == VL_OK && is_file(path);
}

static vl_status add_folder(struct pool *pool, struct challenge *challenge, const char *name,
                            size_t *index)
{
    for (*index = 0; *index < challenge->folder_count; ++*index)
        if (strcmp(challenge->folders[*index], name) == 0)
            return VL_OK;
    return POOL_APPEND(pool, challenge->folders, challenge->folder_count, name);
}

struct set_name split_set_name(const char *set)
{
    size_t length = strcspn(set, "_");
    struct set_name name = {.split = set + length + (set[length] == '_')};
    snprintf(name.dataset, sizeof name.dataset, "%.*s", (int)length, set);
    return name;
}

/* The folders of a set come one after another. */
static vl_status add_to_set(struct pool *pool, struct challenge *challenge, const char *name,
                            const char *folder)
{
    if (challenge->set_count == 0 ||
        strcmp(challenge->sets[challenge->set_count - 1].name, name) != 0) {
        struct challenge_set set = {.name = name};
        TRY(group_new(pool, (const char *[]){"set"}, &name, 1, &set.group));
        TRY(POOL_APPEND(pool, challenge->sets, challenge->set_count, set));
    }
    struct challenge_set *set = &challenge->sets[challenge->set_count - 1];
    size_t index;
    TRY(add_folder(pool, challenge, folder, &index));
    return POOL_APPEND(pool, set->folders, set->folder_count, index);
}

/* The 2024 challenge enrols all of the enrolment folder. A lone folder may have its own list. */
static vl_status add_list(struct pool *pool, struct challenge *challenge, const char *name)
{
    const char *root = challenge->root, *middle = strstr(name, TRIALS);
    int set_length = (int)(middle ? (size_t)(middle - name) : strlen(name));
    struct challenge_list list = {
        .folder = pool_strdup(pool, name),
        .enrol_folder = pool_printf(pool, "%.*s_enrolls", set_length, name),
        .set = pool_strndup(pool, name, set_length),
        .gender = pool_strdup(pool, middle ? middle + strlen(TRIALS) : "mixed"),
        .trials = pool_printf(pool, "%s/%s/trials", root, name)};
    challenge->lists = pool_grow(pool, challenge->lists, challenge->count, sizeof list);
    if (!list.folder || !list.enrol_folder || !list.set || !list.gender || !list.trials ||
        !challenge->lists)
        return FAIL_MEMORY();

    bool apart = has_file(root, list.enrol_folder, "utt2spk");
    list.enrol_folder = apart ? list.enrol_folder : list.folder;
    if (apart || has_file(root, name, "enrolls")) {
        list.enrolls =
            pool_printf(pool, "%s/%s/%s", root, list.enrol_folder, apart ? "utt2spk" : "enrolls");
        if (!list.enrolls)
            return FAIL_MEMORY();
    }
    const char *attributes[] = {"set", "gender"}, *values[] = {list.set, list.gender};
    TRY(group_new(pool, attributes, values, 2, &list.group));
    list.is_extra = strcmp(list.gender, "mixed") == 0 && challenge->count > 0 &&
                    strcmp(challenge->lists[challenge->count - 1].set, list.set) == 0;
    challenge->chief_count += !list.is_extra;
    challenge->lists[challenge->count++] = list;
    size_t index;
    TRY(add_folder(pool, challenge, list.enrol_folder, &index));
    return add_to_set(pool, challenge, list.set, list.folder);
}

static vl_status add_emotions(struct pool *pool, struct challenge *challenge, const char *name)
{
    name = pool_strdup(pool, name);
    return name ? add_to_set(pool, challenge, name, name) : FAIL_MEMORY();
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Those that match the pattern and hold the file. An anonymised copy has a suffix, so it is passed
 * over. */
static vl_status find_folders(struct pool *pool, const char *root, const char *pattern,
                              const char *file,
                              vl_status add(struct pool *, struct challenge *, const char *),
                              struct challenge *challenge)
{
    *challenge = (struct challenge){.root = root};
    struct dirent **entries;
    int count = scandir(root, &entries, NULL, by_name);
    vl_status status = VL_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (status == VL_OK && fnmatch(pattern, name, FNM_EXTMATCH) == 0 &&
            has_file(root, name, file))
            status = add(pool, challenge, name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
    return status;
}

static bool has_copies(const struct challenge *challenge, const char *root, const char *suffix)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < challenge->folder_count; i++)
        if (path_printf(path, "%s/%s%s", root, challenge->folders[i], suffix) != VL_OK ||
            !is_folder(path))
            return false;
    return challenge->folder_count > 0;
}

/* Where an entry's copies of all the folders are. */
struct copies {
    struct place place;
    char named[PATH_MAX];
    const char *root, *suffix;
};

static bool find_copies(const struct challenge *challenge, struct entrant entry,
                        struct copies *copies)
{
    snprintf(copies->named, sizeof copies->named, "_%s", entry.system);
    const char *beside = NULL; /* the suffix, if the entry names one of the copies */
    struct place *place = &copies->place;
    for (size_t i = 0; i < challenge->folder_count && !beside && find_place(entry.where, place);
         i++)
        if (strncmp(place->name, challenge->folders[i], strlen(challenge->folders[i])) == 0 &&
            has_copies(challenge, place->parent, place->name + strlen(challenge->folders[i])))
            beside = place->name + strlen(challenge->folders[i]);
    const char *const guesses[][2] = {{entry.where, copies->named},
                                      {entry.where, ""},
                                      {challenge->root, entry.where},
                                      {place->parent, beside}};
    for (size_t i = 0; i < COUNT_OF(guesses) && guesses[i][1]; i++) {
        copies->root = guesses[i][0];
        copies->suffix = guesses[i][1];
        if (has_copies(challenge, copies->root, copies->suffix))
            return true;
    }
    return false;
}

vl_status challenge_find(struct pool *pool, const char *path, const struct entrant *entries,
                         size_t count, struct challenge *challenge)
{
    static const char *const patterns[] = {"*" TRIALS "@(f|m|mixed)", "*" TRIALS "@(f|m)",
                                           "*" TRIALS "mixed"};
    *challenge = (struct challenge){.root = path};
    struct place place;
    if (has_file(path, ".", "trials") && find_place(path, &place)) {
        challenge->root = pool_strdup(pool, place.parent);
        return challenge->root ? add_list(pool, challenge, place.name) : FAIL_MEMORY();
    }
    for (size_t p = 0, most = 0; p < COUNT_OF(patterns); p++) {
        struct challenge candidate;
        struct copies copies;
        size_t copied = 0;
        TRY(find_folders(pool, path, patterns[p], "trials", add_list, &candidate));
        for (size_t i = 0; i < count; i++)
            copied += entries[i].where && find_copies(&candidate, entries[i], &copies);
        if (p == 0 || copied > most) {
            *challenge = candidate;
            most = copied;
        }
    }
    return VL_OK;
}

vl_status challenge_find_emotions(struct pool *pool, const char *root, struct challenge *challenge)
{
    return find_folders(pool, root, "*_@(dev|test)", "utt2emo", add_emotions, challenge);
}

static vl_status append_part(struct corpus *corpus, const struct corpus *part)
{
    TRY(corpus_widen(corpus, &part->attributes));
    for (size_t i = 0; i < part->count; i++) {
        struct utterance *utterance = corpus_append(corpus, part->utterances[i].id);
        if (!utterance)
            return FAIL_MEMORY();
        const char **values = utterance->values;
        for (size_t a = 0; a < part->attributes.count; a++)
            values[attribute_index(&corpus->attributes, part->attributes.names[a])] =
                part->utterances[i].values[a];
        *utterance = part->utterances[i];
        utterance->values = values;
    }
    return VL_OK;
}

vl_status challenge_read_original(struct pool *pool, struct challenge *challenge,
                                  const struct corpus_options *options, struct problems *problems,
                                  struct corpus *corpus)
{
    challenge->parts = POOL_NEW(pool, struct corpus, challenge->folder_count);
    if (!challenge->parts)
        return FAIL_MEMORY();
    for (size_t i = 0; i < challenge->folder_count; i++) {
        const char *path = pool_printf(pool, "%s/%s", challenge->root, challenge->folders[i]);
        TRY(path ? corpus_read(path, options, problems, &challenge->parts[i]) : FAIL_MEMORY());
        TRY(append_part(corpus, &challenge->parts[i]));
    }
    TRY(corpus_merge_repeats(corpus, REPEATS_BY_ID, problems)); /* an impostor may enrol too */
    TRY(corpus_settle(corpus, problems));
    return corpus_unify_labels(corpus, options, problems);
}

void challenge_free(struct challenge *challenge)
{
    for (size_t i = 0; challenge->parts && i < challenge->folder_count; i++)
        corpus_free(&challenge->parts[i]);
}

static vl_status read_copies(struct pool *pool, const struct challenge *challenge, const char *root,
                             const char *suffix, const struct corpus_options *options,
                             struct problems *problems, struct corpus *corpus)
{
    const char **paths = POOL_NEW(pool, const char *, challenge->folder_count);
    for (size_t i = 0; i < challenge->folder_count; i++)
        if (!paths ||
            !(paths[i] = pool_printf(pool, "%s/%s%s", root, challenge->folders[i], suffix)))
            return FAIL_MEMORY();
    return corpus_gather(paths, challenge->folder_count, options, problems, corpus);
}

vl_status challenge_read_copy(struct pool *pool, const struct challenge *challenge,
                              const char *system, const char *where,
                              const struct corpus_options *reading, struct problems *problems,
                              struct corpus *corpus)
{
    struct corpus_options of_copies = *reading, *options = &of_copies;
    options->channel = 0; /* a copy takes its original's */
    options->is_system = options->audio_only = options->ids_are_global = true;
    struct copies copies;
    if (find_copies(challenge, (struct entrant){system, where}, &copies))
        return read_copies(pool, challenge, copies.root, copies.suffix, options, problems, corpus);
    return corpus_read(where, options, problems, corpus);
}
