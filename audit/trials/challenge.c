#include "audit/trials/challenge.h"

#include "base/file.h"
#include "base/table.h"
#include "corpus/read/layouts.h"

#include <dirent.h>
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

static vl_status add_folder(struct pool *pool, struct challenge *challenge, const char *name)
{
    for (size_t i = 0; i < challenge->folder_count; i++)
        if (strcmp(challenge->folders[i], name) == 0)
            return VL_OK;
    return POOL_APPEND(pool, challenge->folders, challenge->folder_count, name);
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
        .trials = pool_printf(pool, "%s/%s/trials", root, name),
        .ends_set = true};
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
    TRY(group_new(pool, attributes, values, 1, &list.set_group));
    if (challenge->count > 0 && strcmp(challenge->lists[challenge->count - 1].set, list.set) == 0)
        challenge->lists[challenge->count - 1].ends_set = false;
    challenge->lists[challenge->count++] = list;
    TRY(add_folder(pool, challenge, list.enrol_folder));
    return add_folder(pool, challenge, list.folder);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* An anonymised copy has a suffix after the gender, so it is passed over. */
static vl_status add_lists(struct pool *pool, struct challenge *challenge, const char *genders)
{
    struct dirent **entries;
    int count = scandir(challenge->root, &entries, NULL, by_name);
    vl_status status = VL_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *middle = strstr(name, TRIALS);
        if (status == VL_OK && middle && is_one_of(middle + strlen(TRIALS), genders) &&
            has_file(challenge->root, name, "trials"))
            status = add_list(pool, challenge, name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
    return status;
}

vl_status challenge_find(struct pool *pool, const char *path, struct challenge *challenge)
{
    *challenge = (struct challenge){.root = path};
    struct place place;
    if (has_file(path, ".", "trials") && find_place(path, &place)) {
        challenge->root = pool_strdup(pool, place.parent);
        return challenge->root ? add_list(pool, challenge, place.name) : FAIL_MEMORY();
    }
    TRY(add_lists(pool, challenge, "f|m"));
    return challenge->count > 0 ? VL_OK : add_lists(pool, challenge, "mixed");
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

static bool has_copies(const struct challenge *challenge, const char *root, const char *suffix)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < challenge->folder_count; i++)
        if (path_printf(path, "%s/%s%s", root, challenge->folders[i], suffix) != VL_OK ||
            !is_folder(path))
            return false;
    return challenge->folder_count > 0;
}

vl_status challenge_read_copy(struct pool *pool, const struct challenge *challenge,
                              const char *system, const char *where,
                              const struct corpus_options *reading, struct problems *problems,
                              struct corpus *corpus)
{
    struct corpus_options of_copies = *reading, *options = &of_copies;
    options->channel = 0; /* a copy takes its original's */
    options->is_system = options->audio_only = options->ids_are_global = true;
    char named[PATH_MAX];
    TRY(path_printf(named, "_%s", system));
    const char *const guesses[][2] = {{where, named}, {where, ""}, {challenge->root, where}};
    for (size_t i = 0; i < COUNT_OF(guesses); i++)
        if (has_copies(challenge, guesses[i][0], guesses[i][1]))
            return read_copies(pool, challenge, guesses[i][0], guesses[i][1], options, problems,
                               corpus);

    struct place place;
    for (size_t i = 0; i < challenge->folder_count && find_place(where, &place); i++) {
        size_t length = strlen(challenge->folders[i]);
        if (strncmp(place.name, challenge->folders[i], length) == 0 &&
            has_copies(challenge, place.parent, place.name + length))
            return read_copies(pool, challenge, place.parent, place.name + length, options,
                               problems, corpus);
    }
    return corpus_read(where, options, problems, corpus);
}
