#include "corpus/anonymise/anonymise.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/paths.h"
#include "corpus/anonymise/mcadams.h"
#include "corpus/extract/sweep.h"

#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static vl_status choose_alpha(const struct anonymiser *anonymiser,
                              const struct utterance *utterance, double *alpha)
{
    *alpha = anonymiser->alpha;
    if (anonymiser->alphas) {
        const struct keyed_list *list = anonymiser->alphas;
        const struct entry *entry = keyed_list_find(list, utterance->id);
        entry = entry ? entry : keyed_list_find(list, utterance->speaker);
        if (!entry)
            return FAIL(VL_ERROR_FORMAT, "%s has no alpha for '%s' or its speaker", list->path,
                        utterance->id);
        if (!parse_number(entry->value, alpha) || *alpha <= 0 || *alpha > MAX_ALPHA)
            return FAIL(VL_ERROR_FORMAT, "%s:%zu: alpha is above 0 and at most %g, not '%s'",
                        list->path, entry->line, MAX_ALPHA, entry->value);
    } else if (anonymiser->key) {
        if (anonymiser->per_speaker && !*utterance->speaker)
            return FAIL(VL_ERROR_FORMAT, "'%s' has no speaker to draw an alpha for", utterance->id);
        *alpha = mcadams_draw(anonymiser->key,
                              anonymiser->per_speaker ? utterance->speaker : utterance->id);
    }
    return VL_OK;
}

/* A file whose id is its path as typed loses a ".wav", and any "/" or "../" in front. */
static vl_status output_path(const struct anonymiser *anonymiser, const struct utterance *utterance,
                             char path[PATH_MAX])
{
    bool is_typed = utterance->id == utterance->path;
    const char *name = is_typed ? without_ascent(utterance->id) : utterance->id;
    int length = (int)(is_typed && has_extension(name, ".wav") ? strlen(name) - 4 : strlen(name));
    TRY(path_printf(path, "/%.*s/", length, name));
    if (strstr(path, "/../") || strstr(path, "/./") || strstr(path, "//"))
        return FAIL(VL_ERROR_FORMAT, "the id '%s' is no plain path, and could lead outside %s",
                    utterance->id, anonymiser->folder);
    return path_printf(path, "%s/%.*s.wav", anonymiser->folder, length, name);
}

/* A file to read or to write: by its inode if it exists, else by its path. */
struct use {
    const char *identity, *path;
    bool is_output;
};

static vl_status add_use(struct pool *pool, const char *path, bool is_output, struct use *use)
{
    struct stat info;
    *use = (struct use){.path = pool_strdup(pool, path), .is_output = is_output};
    use->identity = stat(path, &info) == 0 ? pool_printf(pool, "%jx:%jx", (uintmax_t)info.st_dev,
                                                         (uintmax_t)info.st_ino)
                                           : use->path;
    return use->path && use->identity ? VL_OK : VL_ERROR_MEMORY;
}

static int compare_uses(const void *a, const void *b)
{
    const struct use *x = a, *y = b;
    int order = strcmp(x->identity, y->identity);
    return order ? order : x->is_output - y->is_output;
}

static vl_status check_all(const struct anonymiser *anonymiser, struct corpus *corpus,
                           struct pool *scratch, struct problems *problems)
{
    struct use *uses = POOL_NEW(scratch, struct use, 2 * corpus->count);
    if (!uses)
        return VL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        struct utterance *utterance = &corpus->utterances[i];
        char path[PATH_MAX];
        double alpha;
        if (utterance->path)
            TRY(add_use(scratch, utterance->path, false, &uses[count++]));
        if (utterance->bad)
            continue;
        if (choose_alpha(anonymiser, utterance, &alpha) == VL_OK &&
            output_path(anonymiser, utterance, path) == VL_OK)
            TRY(add_use(scratch, path, true, &uses[count++]));
        else
            TRY(utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "%s",
                                  vl_last_error()));
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 1; i < count; i++)
        if (uses[i].is_output && strcmp(uses[i - 1].identity, uses[i].identity) == 0)
            return FAIL(VL_ERROR_FILE, "%s would overwrite %s", uses[i].path,
                        uses[i - 1].is_output ? "another utterance's output; give them other ids"
                                              : "an original; choose another folder");
    return VL_OK;
}

vl_status anonymise_check(const struct anonymiser *anonymiser, struct corpus *corpus,
                          struct problems *problems)
{
    struct pool scratch = {0};
    vl_status status = check_all(anonymiser, corpus, &scratch, problems);
    pool_free(&scratch);
    return status;
}

static vl_status encode(const struct output *output, const int16_t *samples, size_t count, int rate)
{
    SF_INFO info = {.samplerate = rate, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    SNDFILE *file = sf_open(output->temporary, SFM_WRITE, &info);
    vl_status status = VL_OK;
    if (!file || sf_write_short(file, samples, (sf_count_t)count) != (sf_count_t)count)
        status = FAIL(VL_ERROR_FILE, "%s: cannot write: %s", output->path, sf_strerror(file));
    if (file && sf_close(file) != 0 && status == VL_OK)
        status = FAIL(VL_ERROR_FILE, "%s: cannot finish writing", output->path);
    return status;
}

static vl_status write_wav(const struct anonymiser *anonymiser, const struct utterance *utterance,
                           const int16_t *samples, const struct audio *original)
{
    char path[PATH_MAX];
    struct output output;
    TRY(output_path(anonymiser, utterance, path));
    TRY(output_open(&output, path, ACCESS_USUAL));
    return output_close(&output, encode(&output, samples, original->count, original->rate));
}

static enum outcome anonymise_one(void *job, struct utterance *utterance, int thread)
{
    (void)thread;
    const struct anonymiser *anonymiser = job;
    double alpha;
    struct audio audio;
    vl_status status = choose_alpha(anonymiser, utterance, &alpha);
    if (status == VL_OK)
        status = utterance_load(utterance, MCADAMS_FRAME_SECONDS, &audio);
    if (status != VL_OK)
        return outcome_of(status);

    int16_t *samples = calloc(audio.count, sizeof *samples);
    status = samples ? mcadams(&audio, alpha, samples) : FAIL_MEMORY();
    enum outcome outcome = outcome_of(blame(utterance_name(utterance), status));
    if (status == VL_OK && write_wav(anonymiser, utterance, samples, &audio) != VL_OK)
        outcome = OUTCOME_FATAL;
    free(samples);
    audio_free(&audio);
    return outcome;
}

vl_status anonymise(const struct anonymiser *anonymiser, struct corpus *corpus, int threads,
                    struct watcher watcher, struct problems *problems)
{
    return sweep_corpus(corpus, threads, anonymise_one, (void *)anonymiser, watcher, problems);
}
