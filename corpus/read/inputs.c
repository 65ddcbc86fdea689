/* From what a user names to a corpus: which layout it is, and several inputs together. */
#include "corpus/read/layouts.h"

#include "base/file.h"
#include "base/guard.h"
#include "base/lines.h"
#include "corpus/read/unfinished.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void apply_options(const struct corpus_options *options, struct utterance *utterance)
{
    utterance->speech_only = options->speech_only;
    if (options->channel > 0 && utterance->segment.channel == 0) {
        utterance->segment.channel = options->channel;
        utterance->segment.mono_will_do = true;
    }
}

/* A pipe can be read only once, so its samples are kept. */
static vl_status hold_audio(struct corpus *corpus, struct utterance *utterance)
{
    struct audio audio;
    TRY(audio_read_segment(corpus->name, utterance->segment, &audio));
    struct audio *held = POOL_NEW(&corpus->pool, struct audio, 1);
    float *samples = POOL_NEW(&corpus->pool, float, audio.count);
    if (held && samples) {
        *held = audio;
        held->samples = memcpy(samples, audio.samples, audio.count * sizeof *samples);
        utterance->held = held;
    }
    audio_free(&audio);
    return utterance->held ? VL_OK : VL_ERROR_MEMORY;
}

static vl_status single_read(struct corpus *corpus, const struct corpus_options *options,
                             bool is_pipe, struct problems *problems)
{
    bool is_stdin = strcmp(corpus->name, "-") == 0;
    const char *name = is_stdin ? "stdin" : basename(corpus->name);
    struct utterance *utterance = corpus_append(
        corpus, pool_strndup(&corpus->pool, name, (size_t)(path_extension(name) - name)));
    if (!utterance)
        return VL_ERROR_MEMORY;
    utterance->path = is_stdin ? "standard input" : corpus->name;
    apply_options(options, utterance);
    if (is_pipe)
        TRY(hold_audio(corpus, utterance));
    return corpus_settle(corpus, problems);
}

/* For a list whose name does not tell. A pipe cannot be looked into and then read. */
static enum manifest_format format_by_content(const char *path)
{
    struct lines lines;
    if (!is_file(path) || lines_open(&lines, path) != VL_OK)
        return MANIFEST_TABLE;
    char *line = lines_next(&lines);
    const char *start = line ? trim(line) : "";
    enum manifest_format format = start[0] == '{' ? MANIFEST_JSON
                                  : strncmp(start, "SPEAKER ", 8) == 0 && strstr(start, "<NA>")
                                      ? MANIFEST_RTTM
                                      : MANIFEST_TABLE;
    lines_close(&lines, VL_OK);
    return format;
}

static vl_status read_layout(struct corpus *corpus, const struct corpus_options *options,
                             struct problems *problems)
{
    const char *path = corpus->name;
    if (strcmp(path, "-") == 0)
        return single_read(corpus, options, true, problems);
    if (is_folder(path))
        return holds_file(path, "wav.scp") || holds_file(path, "utt2spk")
                   ? kaldi_read(corpus, path, options, problems)
                   : folder_read(corpus, options, problems);
    if (access(path, R_OK) != 0)
        return has_audio_extension(path)
                   /* It is listed with the other bad files. */
                   ? single_read(corpus, options, false, problems)
                   : FAIL_ERRNO("%s: cannot open", path);
    char name[PATH_MAX]; /* without a final .gz */
    TRY(path_printf(name, "%.*s", (int)strlen(path) - (has_extension(path, ".gz") ? 3 : 0), path));
    if (has_extension(name, ".scp"))
        return wav_scp_read(corpus, options, problems);
    if (has_extension(name, ".json|.jsonl|.ndjson"))
        return manifest_read(corpus, MANIFEST_JSON, options, problems);
    if (has_extension(name, ".rttm"))
        return manifest_read(corpus, MANIFEST_RTTM, options, problems);
    if (has_extension(name, ".csv|.tsv|.txt"))
        return manifest_read(corpus, format_by_content(path), options, problems);
    double seconds;
    if (!is_file(path) || has_audio_extension(path) ||
        audio_probe(path, (struct segment){0}, &seconds) != VL_ERROR_FORMAT)
        return single_read(corpus, options, !is_file(path), problems);
    vl_status status = manifest_read(corpus, format_by_content(path), options, problems);
    return status == VL_ERROR_FORMAT ? blame("neither readable audio nor a manifest", status)
                                     : status;
}

/* What a command reads is unknown, so any of its words that names a file counts. */
static vl_status guard_words(const char *command)
{
    static const char separators[] = " \t|<>;&()='\"";
    char word[PATH_MAX];
    for (size_t length; *(command += strspn(command, separators)); command += length) {
        length = strcspn(command, separators);
        snprintf(word, sizeof word, "%.*s", (int)length, command);
        TRY(guard_path(word));
    }
    return VL_OK;
}

/* Audio is read later and on other threads, or not at all. */
static vl_status guard_audio(const struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        if (utterance->path)
            TRY(guard_path(utterance->path));
        if (utterance->command)
            TRY(guard_words(utterance->command));
    }
    return strcmp(corpus->name, "-") == 0 ? guard_descriptor(STDIN_FILENO) : VL_OK;
}

static vl_status read_input(const char *path, const struct corpus_options *options,
                            struct problems *problems, struct corpus *corpus)
{
    if (!(corpus->name = pool_strdup(&corpus->pool, path)))
        return VL_ERROR_MEMORY;
    TRY(read_layout(corpus, options, problems));
    if (corpus->count == 0)
        return FAIL(VL_ERROR_FORMAT, "%s: %s", path,
                    is_folder(path) ? "no audio files or utterances in it" : "it lists no audio");
    for (size_t i = 0; i < corpus->count; i++)
        apply_options(options, &corpus->utterances[i]);
    TRY(guard_audio(corpus));
    TRY(unfinished_refuse(corpus));
    return corpus_unify_labels(corpus, options, problems);
}

vl_status corpus_read(const char *path, const struct corpus_options *options,
                      struct problems *problems, struct corpus *corpus)
{
    *corpus = (struct corpus){0};
    return read_input(path, options, problems, corpus);
}

/* ---- Several inputs ---- */

/* Files outside any list whose ids clash take their paths instead. */
static vl_status rename_clashes(struct corpus *corpus)
{
    struct utterance **order = corpus_by_id(corpus);
    if (!order)
        return VL_ERROR_MEMORY;
    for (size_t first = 0, end; first < corpus->count; first = end) {
        for (end = first + 1; end < corpus->count && !strcmp(order[first]->id, order[end]->id);)
            end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            if (!order[i]->list)
                order[i]->id = order[i]->path;
    }
    return VL_OK;
}

static vl_status report_clashes(struct corpus *corpus, struct problems *problems)
{
    struct utterance **order = corpus_by_id(corpus);
    if (!order)
        return VL_ERROR_MEMORY;
    for (size_t i = 1; i < corpus->count; i++)
        if (strcmp(order[i - 1]->id, order[i]->id) == 0)
            TRY(utterance_problem(corpus, order[i], problems, PROBLEM_ERROR,
                                  "duplicate id '%s': an earlier input has it too", order[i]->id));
    return VL_OK;
}

/* Reads one more input, with its strings in the corpus's own pool. */
static vl_status gather_one(struct corpus *corpus, const char *path,
                            const struct corpus_options *options, struct problems *problems)
{
    struct corpus part = {.pool = corpus->pool};
    vl_status status = read_input(path, options, problems, &part);
    corpus->pool = part.pool;
    part.pool = (struct pool){0};
    for (size_t i = 0; status == VL_OK && i < part.count; i++) {
        struct utterance *utterance = corpus_append(corpus, part.utterances[i].id);
        if (utterance)
            *utterance = part.utterances[i];
        else
            status = VL_ERROR_MEMORY;
    }
    corpus_free(&part);
    return status;
}

vl_status corpus_gather(const char *const *paths, size_t count,
                        const struct corpus_options *options, struct problems *problems,
                        struct corpus *corpus)
{
    if (count == 1)
        return corpus_read(paths[0], options, problems, corpus);
    *corpus = (struct corpus){.name = "the inputs"};
    for (size_t i = 0; i < count; i++)
        TRY(gather_one(corpus, paths[i], options, problems));
    TRY(corpus_merge_repeats(corpus, options->ids_are_global ? REPEATS_BY_ID : REPEATS_ALIKE,
                             problems));
    TRY(rename_clashes(corpus));
    return report_clashes(corpus, problems);
}
