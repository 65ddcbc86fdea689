#include "corpus/anonymise/anonymise.h"

#include "base/file.h"
#include "base/guard.h"
#include "base/lines.h"
#include "base/paths.h"
#include "corpus/anonymise/mcadams.h"
#include "corpus/extract/remarks.h"
#include "corpus/extract/sweep.h"
#include "corpus/read/unfinished.h"

#include <fcntl.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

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

/* Within the folder. A file whose id is its path as typed loses a ".wav", and any "/" or "../" in
 * front. */
static vl_status output_name(const struct anonymiser *anonymiser, const struct utterance *utterance,
                             char name[PATH_MAX])
{
    bool is_typed = utterance->id == utterance->path;
    const char *stem = is_typed ? without_ascent(utterance->id) : utterance->id;
    int length = (int)(is_typed && has_extension(stem, ".wav") ? strlen(stem) - 4 : strlen(stem));
    TRY(path_printf(name, "%.*s", length, stem));
    if (!is_plain_path(name))
        return FAIL(VL_ERROR_FORMAT, "the id '%s' is no plain path, and could lead outside %s",
                    utterance->id, anonymiser->folder);
    return path_printf(name, "%.*s.wav", length, stem);
}

static vl_status output_path(const struct anonymiser *anonymiser, const struct utterance *utterance,
                             char path[PATH_MAX])
{
    char name[PATH_MAX];
    TRY(output_name(anonymiser, utterance, name));
    return path_printf(path, "%s/%s", anonymiser->folder, name);
}

static vl_status check_output(const char *path, struct names *taken)
{
    uint32_t number;
    if (names_hold(taken, path))
        return FAIL(VL_ERROR_FILE,
                    "%s would overwrite another utterance's output; give them other ids", path);
    vl_status status = output_check(path);
    if (status == VL_ERROR_ARGUMENT)
        return FAIL(VL_ERROR_FILE,
                    "%s would overwrite an original or another input; choose another folder", path);
    return status == VL_OK ? names_add(taken, path, &number) : status;
}

vl_status anonymise_check(const struct anonymiser *anonymiser, struct corpus *corpus,
                          struct problems *problems)
{
    struct names taken = {0};
    vl_status status = VL_OK;
    for (size_t i = 0; status == VL_OK && i < corpus->count; i++) {
        struct utterance *utterance = &corpus->utterances[i];
        char path[PATH_MAX];
        double alpha;
        if (utterance->bad)
            continue;
        if (choose_alpha(anonymiser, utterance, &alpha) == VL_OK &&
            output_path(anonymiser, utterance, path) == VL_OK)
            status = check_output(path, &taken);
        else
            status = utterance_problem(corpus, utterance, problems, PROBLEM_ERROR, "%s",
                                       vl_last_error());
    }
    pool_free(&taken.pool);
    return status;
}

static vl_status encode(const struct output *output, const int16_t *samples, size_t count, int rate)
{
    SF_INFO info = {.samplerate = rate, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    int descriptor = fcntl(fileno(output->stream), F_DUPFD_CLOEXEC, 0); /* libsndfile closes it */
    if (descriptor < 0)
        return FAIL_ERRNO("%s: cannot write", output->path);
    SNDFILE *file = sf_open_fd(descriptor, SFM_WRITE, &info, SF_TRUE);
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

/* A skipped utterance's name is listed too, as an older run's file may stay under it. */
static vl_status list_outputs(const struct anonymiser *anonymiser, const struct corpus *corpus,
                              bool with_skipped, struct names *names)
{
    for (size_t i = 0; i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        char name[PATH_MAX], path[PATH_MAX];
        uint32_t number;
        if ((with_skipped || !utterance->bad) &&
            output_name(anonymiser, utterance, name) == VL_OK &&
            output_path(anonymiser, utterance, path) == VL_OK && !is_guarded(path))
            TRY(names_add(names, name, &number));
    }
    return VL_OK;
}

static vl_status warn_of_leftovers(const char *folder, const struct names *planned,
                                   const struct names *written, struct problems *problems)
{
    for (size_t i = 0; i < planned->count; i++)
        if (!names_hold(written, planned->items[i]) && holds_file(folder, planned->items[i]))
            TRY(problems_add(problems, PROBLEM_WARNING,
                             "%s/%s is not of this run; remove it before using the folder", folder,
                             planned->items[i]));
    return VL_OK;
}

vl_status anonymise(const struct anonymiser *anonymiser, struct corpus *corpus, int threads,
                    struct watcher watcher, struct problems *problems)
{
    struct names planned = {0}, written = {0};
    struct unfinished mark;
    vl_status status = list_outputs(anonymiser, corpus, true, &planned);
    if (status == VL_OK)
        status = unfinished_begin(&mark, anonymiser->folder, &planned);
    if (status == VL_OK) {
        status =
            sweep_corpus(corpus, threads, anonymise_one, (void *)anonymiser, watcher, problems);
        if (status == VL_OK)
            status = list_outputs(anonymiser, corpus, false, &written);
        if (status == VL_OK)
            status = warn_of_leftovers(anonymiser->folder, &planned, &written, problems);
        status = unfinished_end(&mark, &written, status);
    }
    pool_free(&planned.pool);
    pool_free(&written.pool);
    return status == VL_OK ? corpus_tell_remarks(corpus, problems) : status;
}
