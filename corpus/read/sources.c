#include "corpus/read/sources.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/paths.h"
#include "corpus/read/times.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PIPE_WORDS = 24, MAX_OFFSET_DIGITS = 18 };

/* The colon of FILE:OFFSET, or NULL. */
static const char *offset_in(const char *path)
{
    const char *colon = strrchr(path, ':');
    size_t digits = colon && colon > path ? strspn(colon + 1, "0123456789") : 0;
    return digits > 0 && digits <= MAX_OFFSET_DIGITS && !colon[1 + digits] ? colon : NULL;
}

vl_status set_path(const struct locator *locator, struct utterance *utterance, const char *path)
{
    const char *colon = offset_in(path), *relative = without_ascent(path);
    if (!(utterance->path = locate(locator, path)))
        return VL_ERROR_MEMORY;
    if (colon && !is_file(utterance->path)) {
        const char *archive = pool_strndup(locator->pool, path, (size_t)(colon - path));
        utterance->path = archive ? locate(locator, archive) : NULL;
        utterance->segment.offset = strtoll(colon + 1, NULL, 10);
        utterance->place = *utterance->id ? utterance->id : pool_strdup(locator->pool, relative);
        return utterance->path && utterance->place ? VL_OK : VL_ERROR_MEMORY;
    }
    utterance->place = utterance->file_place =
        pool_strndup(locator->pool, relative, (size_t)(path_extension(relative) - relative));
    return utterance->place ? VL_OK : VL_ERROR_MEMORY;
}

/* Commands that only decode one file. */
static const struct decoder {
    const char *program, *words; /* every word allowed besides the file and the channel */
    const char *channel_word, *channel_prefix;
    int first_channel;
} decoders[] = {
    {"flac", "-c|-d|-s|-cd|-dc|-cds|-csd|-dcs|-dsc|-scd|-sdc|--stdout|--decode|--silent", "", "",
     0},
    {"sph2pipe", "-f|wav|rif|-p", "-c", "", 1},
    {"sox", "-t|wav|-", "remix", "", 1},
    {"ffmpeg", "-nostdin|-v|-loglevel|quiet|error|8|-threads|1|-i|-f|wav|-|pipe:1", "-map_channel",
     "0.0.", 0},
    {"cat", "", "", "", 0},
};

struct decoding {
    const char *file; /* NULL if the command may do anything else */
    int channel;
};

static struct decoding read_words(const struct decoder *decoder, char **words, size_t count)
{
    struct decoding decoding = {0};
    size_t prefix = strlen(decoder->channel_prefix);
    for (size_t i = 1; i < count; i++) {
        if (!decoding.channel && i + 1 < count && strcmp(words[i], decoder->channel_word) == 0 &&
            strncmp(words[i + 1], decoder->channel_prefix, prefix) == 0) {
            const char *number = words[++i] + prefix; /* sox's "remix 1,2" is a mixture */
            decoding.channel = parse_channel(number, decoder->first_channel);
            if (decoding.channel <= 0 || number[strspn(number, "0123456789")])
                return (struct decoding){0};
        } else if (!is_one_of(words[i], decoder->words)) {
            if (decoding.file || words[i][0] == '-')
                return (struct decoding){0};
            decoding.file = words[i];
        }
    }
    return decoding;
}

/* The file's name is left in `copy`. */
static struct decoding read_command(const char *command, char copy[PATH_MAX])
{
    char *words[MAX_PIPE_WORDS];
    if (strpbrk(command, "|&;<>()$`\\\"'*?[]{}~#") || path_printf(copy, "%s", command) != VL_OK)
        return (struct decoding){0};
    size_t count = split_fields(copy, ' ', words, MAX_PIPE_WORDS);
    for (size_t d = 0; count > 0 && count <= MAX_PIPE_WORDS && d < COUNT_OF(decoders); d++)
        if (strcmp(basename(words[0]), decoders[d].program) == 0)
            return read_words(&decoders[d], words, count);
    return (struct decoding){0};
}

vl_status set_command(const struct locator *locator, const struct corpus *corpus,
                      struct utterance *utterance, const char *recording, const char *command,
                      bool allow_pipes, struct problems *problems)
{
    char copy[PATH_MAX];
    struct decoding decoding = read_command(command, copy);
    if (!decoding.file && !allow_pipes)
        return utterance_problem(corpus, utterance, problems, PROBLEM_ERROR,
                                 "'%s' comes from a shell command; if you trust it, add "
                                 "--allow-pipes: %s |",
                                 recording, command);
    if (decoding.file)
        TRY(set_path(locator, utterance, decoding.file));
    double seconds; /* ffmpeg and sph2pipe know formats that libsndfile does not */
    if (decoding.file && (!allow_pipes || audio_probe(utterance->path, (struct segment){0},
                                                      &seconds) != VL_ERROR_FORMAT)) {
        utterance->segment.channel = decoding.channel;
        return VL_OK;
    }
    utterance->path = NULL;
    utterance->command = command;
    return VL_OK;
}
