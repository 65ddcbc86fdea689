#include "corpus/read/corpus.h"

#include "base/lines.h"
#include "corpus/read/layouts.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

struct utterance *corpus_append(struct corpus *corpus, const char *id)
{
    /* The capacity is the next power of two. A pool would keep each outgrown array. */
    if ((corpus->count & (corpus->count - 1)) == 0) {
        struct utterance *grown =
            reallocarray(corpus->utterances, 2 * corpus->count + 1, sizeof *grown);
        if (!grown) {
            set_message("out of memory");
            return NULL;
        }
        corpus->utterances = grown;
    }
    const char **values = POOL_NEW(&corpus->pool, const char *, corpus->attributes.count);
    if (!id || !values)
        return NULL;
    for (size_t i = 0; i < corpus->attributes.count; i++)
        values[i] = "";
    struct utterance *utterance = &corpus->utterances[corpus->count++];
    *utterance =
        (struct utterance){.id = id, .speaker = "", .text = "", .values = values, .place = id};
    return utterance;
}

void corpus_free(struct corpus *corpus)
{
    free(corpus->utterances);
    pool_free(&corpus->pool);
    *corpus = (struct corpus){0};
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct utterance *)a)->id, ((const struct utterance *)b)->id);
}

static int compare_utterances(const void *a, const void *b)
{
    const struct utterance *x = a, *y = b;
    int order = compare_ids(a, b);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

static void sort_utterances(struct corpus *corpus)
{
    if (corpus->count > 0)
        qsort(corpus->utterances, corpus->count, sizeof *corpus->utterances, compare_utterances);
}

struct utterance *corpus_find(const struct corpus *corpus, const char *id)
{
    if (corpus->count == 0)
        return NULL;
    return bsearch(&(struct utterance){.id = id}, corpus->utterances, corpus->count,
                   sizeof *corpus->utterances, compare_ids);
}

vl_status restore_extensions(struct corpus *corpus)
{
    sort_utterances(corpus);
    struct utterance *all = corpus->utterances;
    for (size_t first = 0, end; first < corpus->count; first = end) {
        bool clash = false;
        for (end = first + 1; end < corpus->count && !strcmp(all[first].id, all[end].id); end++)
            clash |= all[first].path && all[end].path &&
                     strcmp(path_extension(all[first].path), path_extension(all[end].path)) != 0;
        for (size_t i = first; clash && i < end; i++) {
            all[i].id = pool_printf(&corpus->pool, "%s%s", all[i].id,
                                    all[i].path ? path_extension(all[i].path) : "");
            if (!all[i].id)
                return VL_ERROR_MEMORY;
        }
    }
    return VL_OK;
}

static bool is_printable(const char *id)
{
    for (const char *c = id; *c; c++)
        if (iscntrl((unsigned char)*c))
            return false;
    return is_utf8(id, strlen(id));
}

vl_status corpus_settle(struct corpus *corpus, struct problems *problems)
{
    sort_utterances(corpus);
    TRY(corpus_merge_repeats(corpus, REPEATS_ALIKE, problems));
    size_t kept = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        struct utterance *utterance = &corpus->utterances[i];
        struct utterance *first = kept > 0 ? &corpus->utterances[kept - 1] : NULL;
        if (first && strcmp(first->id, utterance->id) == 0) {
            first->bad = true; /* there is no telling which of them is meant */
            bool is_elsewhere = first->list && first->list != utterance->list;
            TRY(utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                                  "duplicate id '%s', first on line %zu%s%s", first->id,
                                  first->line, is_elsewhere ? " of " : "",
                                  is_elsewhere ? first->list : ""));
            continue;
        }
        if (!is_printable(utterance->id))
            TRY(utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                                  "%s: its id is not printable UTF-8; rename it",
                                  utterance_name(utterance)));
        corpus->utterances[kept++] = *utterance;
    }
    corpus->count = kept;
    return VL_OK;
}

vl_status utterance_problem(const struct corpus *corpus, struct utterance *utterance,
                            struct problems *problems, enum severity severity, const char *format,
                            ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    utterance->bad |= severity == PROBLEM_ERROR;
    TRY(utterance->list ? problems_add(problems, severity, "%s:%zu: %s", utterance->list,
                                       utterance->line, message)
                        : problems_add(problems, severity, "%s", message));
    struct problem *problem = &problems->items[problems->count - 1];
    problem->corpus = pool_strdup(&problems->pool, corpus->name);
    problem->utterance = pool_strdup(&problems->pool, utterance->id);
    return problem->corpus && problem->utterance ? VL_OK : VL_ERROR_MEMORY;
}

const char *utterance_name(const struct utterance *utterance)
{
    return utterance->path ? utterance->path : utterance->id;
}

static vl_status run_command(const struct utterance *utterance, struct audio *audio)
{
    /* NOLINTNEXTLINE(cert-env33-c): a shell is what --allow-pipes asks for */
    FILE *pipe = popen(utterance->command, "re");
    if (!pipe)
        return FAIL_ERRNO("%s: cannot run its command", utterance->id);
    vl_status status =
        audio_read_descriptor(fileno(pipe), utterance->id, utterance->segment, audio);
    int outcome = pclose(pipe);
    if (outcome == 0 || status == VL_ERROR_LIMIT || is_machine_fault(status))
        return status;
    audio_free(audio);
    int code = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    return FAIL(status_of_exit(code), "%s: its command failed with status %d: %s", utterance->id,
                code, utterance->command);
}

vl_status utterance_audio(const struct utterance *utterance, struct audio *audio)
{
    *audio = (struct audio){0};
    if (utterance->held) {
        size_t size = utterance->held->count * sizeof(float);
        float *samples = malloc(size);
        if (!samples)
            return FAIL_MEMORY();
        *audio = *utterance->held;
        audio->samples = memcpy(samples, utterance->held->samples, size);
        return VL_OK;
    }
    if (utterance->command)
        return run_command(utterance, audio);
    if (!utterance->path)
        return FAIL(VL_ERROR_FILE, "%s: no audio is listed; a manifest needs a `path` column",
                    utterance->id);
    struct stat info; /* a pipe could be read only once, or might never open */
    if (stat(utterance->path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(VL_ERROR_FILE, "%s: not a regular file", utterance->path);
    return audio_read_segment(utterance->path, utterance->segment, audio);
}
