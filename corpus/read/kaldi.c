/* Kaldi data folders: wav.scp, segments, utt2spk, text, reco2file_and_channel, and any spk2X and
 * utt2X. */
#include "corpus/read/layouts.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/table.h"
#include "corpus/read/sources.h"
#include "corpus/read/times.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct kaldi {
    struct corpus *corpus;
    const char *folder;
    const struct corpus_options *options;
    struct problems *problems;
    struct locator locator;
    /* A list's path is NULL if there is no such file. */
    struct keyed_list recordings, segments, speakers, sides;
};

/* Kaldi's paths start at the recipe's working directory. That is tried first, then the folder
 * itself and those above it, so that the folder works from anywhere. */
static vl_status find_bases(struct kaldi *kaldi)
{
    struct pool *pool = &kaldi->corpus->pool;
    const char *bases[5] = {""};
    for (int depth = 0; depth < 4; depth++)
        bases[1 + depth] = pool_printf(pool, "%s/%.*s", kaldi->folder, 3 * depth, "../../../");
    return locator_start(&kaldi->locator, pool, bases, COUNT_OF(bases), kaldi->options);
}

/* reco2file_and_channel has RECORDING FILE SIDE. Kaldi reads it only to score, and wav.scp mostly
 * takes the side out already, so it is for a recording that still has several channels. */
static void choose_side(const struct kaldi *kaldi, const char *recording, struct segment *segment)
{
    const struct entry *entry = keyed_list_find(&kaldi->sides, recording);
    const char *side = entry ? entry->value + strcspn(entry->value, " \t") : "";
    int channel = parse_channel(side + strspn(side, " \t"), 1);
    if (channel > 0 && segment->channel == 0) {
        segment->channel = channel;
        segment->mono_will_do = true;
    }
}

static vl_status set_source(const struct kaldi *kaldi, struct utterance *utterance,
                            const struct entry *recording)
{
    size_t length = strlen(recording->value);
    if (length == 0)
        return utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                                 "'%s' has no path", recording->key);
    if (recording->value[length - 1] != '|')
        return set_path(&kaldi->locator, utterance, recording->value);
    char *command = pool_strndup(&kaldi->corpus->pool, recording->value, length - 1);
    return command ? set_command(&kaldi->locator, kaldi->corpus, utterance, recording->key,
                                 trim(command), kaldi->options->allow_pipes, kaldi->problems)
                   : VL_ERROR_MEMORY;
}

/* It counts from 0, as in extract-segments, among the channels that wav.scp leaves. */
static vl_status choose_channel(const struct kaldi *kaldi, struct utterance *utterance,
                                const char *field)
{
    int channel = parse_channel(field, 0), *own = &utterance->segment.channel;
    if (channel <= 0 || (*own > 0 && channel > 1))
        return utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                                 "'%s' has the channel '%s', which counts from 0 among those "
                                 "that its entry in wav.scp gives",
                                 utterance->id, field);
    *own = *own > 0 ? *own : channel;
    return VL_OK;
}

/* UTTERANCE RECORDING START END [CHANNEL] */
static vl_status read_segment(const struct kaldi *kaldi, struct utterance *utterance,
                              const char *value)
{
    char *fields[4], *copy = pool_strdup(&kaldi->corpus->pool, value);
    if (!copy)
        return VL_ERROR_MEMORY;
    size_t count = split_fields(copy, ' ', fields, COUNT_OF(fields));
    if (count < 3 || count > COUNT_OF(fields))
        return utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                                 "expected an utterance, a recording, a start, an end and "
                                 "perhaps a channel");
    utterance->values[0] = fields[0];
    const struct entry *recording = keyed_list_find(&kaldi->recordings, fields[0]);
    if (recording)
        TRY(set_source(kaldi, utterance, recording));
    else if (kaldi->recordings.path)
        return utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                                 "recording '%s' is not in wav.scp", fields[0]);
    if (count == COUNT_OF(fields))
        TRY(choose_channel(kaldi, utterance, fields[3]));
    choose_side(kaldi, fields[0], &utterance->segment);
    return set_times(kaldi->corpus, utterance, fields[1], fields[2], kaldi->problems);
}

static struct utterance *append_entry(const struct kaldi *kaldi, const struct keyed_list *list,
                                      const struct entry *entry)
{
    struct utterance *utterance = corpus_append(kaldi->corpus, entry->key);
    if (utterance) {
        utterance->list = list->path;
        utterance->line = entry->line;
    }
    return utterance;
}

static vl_status set_speaker(const struct kaldi *kaldi, struct utterance *utterance)
{
    const struct entry *entry = keyed_list_find(&kaldi->speakers, utterance->id);
    if (entry && *entry->value)
        utterance->speaker = entry->value;
    else if (kaldi->speakers.path)
        return utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                                 "'%s' has no speaker in utt2spk", utterance->id);
    return VL_OK;
}

static vl_status read_utterances(const struct kaldi *kaldi)
{
    const struct keyed_list *list = kaldi->segments.path     ? &kaldi->segments
                                    : kaldi->recordings.path ? &kaldi->recordings
                                                             : &kaldi->speakers;
    if (list == &kaldi->segments) {
        TRY(keyed_list_unique(&kaldi->recordings));
        TRY(corpus_widen(kaldi->corpus, &(struct attributes){(const char *[]){"recording"}, 1}));
    }
    for (const struct entry *entry = list->entries; entry < list->entries + list->count; entry++) {
        struct utterance *utterance = append_entry(kaldi, list, entry);
        if (!utterance)
            return VL_ERROR_MEMORY;
        if (list == &kaldi->segments)
            TRY(read_segment(kaldi, utterance, entry->value));
        if (list == &kaldi->recordings) {
            TRY(set_source(kaldi, utterance, entry));
            choose_side(kaldi, entry->key, &utterance->segment);
        }
        TRY(set_speaker(kaldi, utterance));
    }
    for (size_t i = 0; i < kaldi->speakers.count; i++) {
        const struct entry *entry = &kaldi->speakers.entries[i];
        if (keyed_list_find(list, entry->key))
            continue;
        struct utterance *utterance = append_entry(kaldi, &kaldi->speakers, entry);
        if (!utterance)
            return VL_ERROR_MEMORY;
        utterance->speaker = entry->value;
        TRY(utterance_problem(kaldi->corpus, utterance, kaldi->problems, PROBLEM_ERROR,
                              "'%s' is not in %s", entry->key, basename(list->path)));
    }
    return corpus_settle(kaldi->corpus, kaldi->problems);
}

/* Leaves the list empty if the folder has no such file. */
static vl_status read_list(const struct kaldi *kaldi, const char *name, struct keyed_list *list)
{
    char path[PATH_MAX];
    *list = (struct keyed_list){0};
    TRY(path_printf(path, "%s/%s", kaldi->folder, name));
    return is_file(path) ? keyed_list_read(&kaldi->corpus->pool, path, list) : VL_OK;
}

/* Reads `text`, or a utt2X as the attribute X. */
static vl_status read_labels(const struct kaldi *kaldi, const char *name)
{
    struct corpus *corpus = kaldi->corpus;
    struct keyed_list list;
    TRY(read_list(kaldi, name, &list));
    TRY(keyed_list_unique(&list));
    int attribute = NO_ATTRIBUTE;
    if (strcmp(name, "text") != 0) {
        char *copy = pool_strdup(&corpus->pool, name + strlen("utt2"));
        if (!copy)
            return VL_ERROR_MEMORY;
        const char *names[] = {column_name(copy)};
        TRY(corpus_widen(corpus, &(struct attributes){names, 1}));
        attribute = attribute_index(&corpus->attributes, names[0]);
    }
    size_t used = 0;
    bool warned = false;
    for (const struct entry *entry = list.entries; entry < list.entries + list.count; entry++) {
        struct utterance *utterance = corpus_find(corpus, entry->key);
        used += utterance != NULL;
        if (utterance && attribute == NO_ATTRIBUTE) {
            utterance->text = entry->value;
            utterance->wordless = !*entry->value;
        } else if (utterance) {
            TRY(replace_value(corpus, utterance, attribute,
                              &(struct labelling){entry->value, list.path, entry->line}, &warned,
                              kaldi->problems));
        }
    }
    if (used > 0 || list.count == 0)
        return VL_OK;
    return problems_add(kaldi->problems, PROBLEM_WARNING,
                        "%s: no line starts with an utterance's id and a space", list.path);
}

static int is_label_file(const struct dirent *entry)
{
    const char *name = entry->d_name;
    if (strpbrk(name, ".~") || is_one_of(name, "spk2|utt2|spk2utt|utt2spk|utt2dur|utt2num_frames"))
        return false;
    return strncmp(name, "spk2", 4) == 0 || strncmp(name, "utt2", 4) == 0 || !strcmp(name, "text");
}

static vl_status read_label_file(const struct kaldi *kaldi, const char *name)
{
    char path[PATH_MAX];
    TRY(path_printf(path, "%s/%s", kaldi->folder, name));
    return name[0] == 's' ? corpus_add_speakers(kaldi->corpus, path, kaldi->problems)
                          : read_labels(kaldi, name);
}

static vl_status read_label_files(const struct kaldi *kaldi)
{
    struct dirent **files;
    int count = scandir(kaldi->folder, &files, is_label_file, alphasort);
    if (count < 0)
        return FAIL_ERRNO("%s: cannot list", kaldi->folder);
    vl_status status = VL_OK;
    for (int i = 0; i < count; i++) {
        if (status == VL_OK)
            status = read_label_file(kaldi, files[i]->d_name);
        free(files[i]);
    }
    free((void *)files);
    return status;
}

/* Without a wav.scp, the audio is whatever the folder holds under the utterances' names. */
static vl_status find_audio(const struct kaldi *kaldi)
{
    struct corpus *corpus = kaldi->corpus, files = {.name = corpus->name};
    vl_status status =
        folder_read(&files, &(struct corpus_options){.audio_only = true}, kaldi->problems);
    if (status == VL_OK && files.count > 0)
        status = corpus_match(corpus, &files, kaldi->problems);
    for (size_t i = 0; status == VL_OK && i < files.count; i++) {
        struct utterance *utterance = &corpus->utterances[i];
        utterance->bad |= files.utterances[i].bad;
        if (!utterance->bad &&
            !(utterance->path = pool_strdup(&corpus->pool, files.utterances[i].path)))
            status = VL_ERROR_MEMORY;
    }
    corpus_free(&files);
    return status;
}

vl_status kaldi_read(struct corpus *corpus, const char *folder,
                     const struct corpus_options *options, struct problems *problems)
{
    struct kaldi kaldi = {
        .corpus = corpus, .folder = folder, .options = options, .problems = problems};
    TRY(find_bases(&kaldi));
    TRY(read_list(&kaldi, "wav.scp", &kaldi.recordings));
    TRY(read_list(&kaldi, "segments", &kaldi.segments));
    TRY(read_list(&kaldi, "utt2spk", &kaldi.speakers));
    TRY(read_list(&kaldi, "reco2file_and_channel", &kaldi.sides));
    TRY(keyed_list_unique(&kaldi.sides));
    TRY(keyed_list_unique(&kaldi.speakers));
    TRY(read_utterances(&kaldi));
    if (!kaldi.recordings.path) {
        for (size_t i = 0; i < corpus->count; i++)
            corpus->utterances[i].segment = (struct segment){0}; /* such files are already cut */
        TRY(find_audio(&kaldi));
    }
    TRY(read_label_files(&kaldi));
    return corpus_settle(corpus, problems);
}

vl_status wav_scp_read(struct corpus *corpus, const struct corpus_options *options,
                       struct problems *problems)
{
    const char *path = corpus->name;
    char folder[PATH_MAX];
    TRY(path_printf(folder, "%.*s.", (int)(basename(path) - path), path));
    if (strcmp(basename(path), "wav.scp") == 0)
        return kaldi_read(corpus, folder, options, problems);
    struct kaldi kaldi = {
        .corpus = corpus, .folder = folder, .options = options, .problems = problems};
    TRY(find_bases(&kaldi));
    TRY(keyed_list_read(&corpus->pool, path, &kaldi.recordings));
    return read_utterances(&kaldi);
}
