/* Folders of audio files. A sub-folder is a speaker, unless the files are laid out as in
 *
 *     LibriSpeech  SUBSET/19/198/19-198-0001.flac, 19-198.trans.txt, SPEAKERS.TXT
 *     VCTK         wav48/p225/p225_001.wav, txt/p225/p225_001.txt, speaker-info.txt
 *     TIMIT        TRAIN/DR1/FCJF0/SA1.WAV, SA1.TXT
 */
#include "corpus/read/layouts.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/names.h"
#include "base/table.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

/* Folders that hold the speakers' folders, and are not speakers themselves. */
#define WRAPPERS FORMAT_FOLDERS "|audio|clips|train|test|valid|validation|eval"
/* These could also name a person, so they count only above other folders. */
#define WRAPPERS_OF_FOLDERS WRAPPERS "|data|recordings|training|testing|dev|val|evaluation"

#define UNDECODABLE_EXTENSIONS                                                                     \
    ".raw|.pcm|.sln|.ul|.ulaw|.al|.alaw|.gsm|.g722|.g729|.vox|.shn|.wv1|.wv2|.ape|.dss|.ds2|."     \
    "silk|.ra|.rm"

enum { MAX_TABLE_DEPTH = 3 };

struct walk {
    struct corpus *corpus;
    size_t root_length;        /* of the paths that fts gives, with the slash */
    const char *speaker_table; /* the name that the published layout gives it, or NULL */
    struct keyed_list chapter; /* LibriSpeech's latest transcripts */
    size_t second_microphones;
    struct left_out {
        size_t count;
        const char *first;
    } undecodable, videos;
    bool has_rttm;
    const char *nested;    /* the first place that has more folders below its speaker's */
    const char *unclaimed; /* the first that has folders, none of which is a speaker */
};

/* An audio file's path in parts. A folder above the corpus's own is "". */
struct file {
    const char *path, *stem;
    int folder_length; /* with the slash */
    const char *parent, *grandparent;
};

static bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool starts_with(const char *text, const char *start, char then)
{
    return *start && strncmp(text, start, strlen(start)) == 0 && text[strlen(start)] == then;
}

/* The first line of a file, if it exists, after `skipped` words. */
static vl_status read_text(struct corpus *corpus, const char *path, int skipped, const char **text)
{
    if (!is_file(path))
        return VL_OK;
    struct lines lines;
    TRY(lines_open(&lines, path));
    char *line = lines_next(&lines);
    for (int i = 0; line && i < skipped; i++)
        take_word(&line);
    *text = line ? pool_strdup(&corpus->pool, trim(line)) : "";
    return lines_close(&lines, *text ? VL_OK : VL_ERROR_MEMORY);
}

static bool is_librispeech(const struct file *file)
{
    const char *chapter = strchr(file->stem, '-');
    return matches(file->stem, "[0-9]*-[0-9]*-[0-9][0-9][0-9][0-9]") &&
           starts_with(chapter + 1, file->parent, '-');
}

static vl_status label_librispeech(struct walk *walk, const struct file *file,
                                   struct utterance *utterance)
{
    struct pool *pool = &walk->corpus->pool;
    walk->speaker_table = "SPEAKERS.TXT";
    if (!(utterance->speaker = pool_strndup(pool, file->stem, strcspn(file->stem, "-"))))
        return VL_ERROR_MEMORY;
    char path[PATH_MAX];
    TRY(path_printf(path, "%.*s%s-%s.trans.txt", file->folder_length, file->path,
                    utterance->speaker, file->parent));
    if ((!walk->chapter.path || strcmp(walk->chapter.path, path) != 0) && is_file(path))
        TRY(keyed_list_read(pool, path, &walk->chapter));
    const struct entry *entry = keyed_list_find(&walk->chapter, file->stem);
    utterance->text = entry ? entry->value : "";
    utterance->wordless = entry && !*entry->value;
    return VL_OK;
}

static bool is_vctk(const struct file *file)
{
    return matches(file->parent, "[ps][0-9]*") && starts_with(file->stem, file->parent, '_');
}

/* VCTK 0.92 has most utterances from two microphones. A pair of those is no fair trial. */
static bool is_second_microphone(const struct file *file)
{
    char twin[PATH_MAX];
    if (!is_vctk(file) || !matches(file->stem, "*_mic2") ||
        path_printf(twin, "%s", file->path) != VL_OK)
        return false;
    twin[path_extension(twin) - twin - 1] = '1';
    return is_file(twin);
}

static vl_status label_vctk(struct walk *walk, const struct file *file, struct utterance *utterance)
{
    walk->speaker_table = "speaker-info.txt";
    if (!(utterance->speaker = pool_strdup(&walk->corpus->pool, file->parent)))
        return VL_ERROR_MEMORY;
    int length = (int)strlen(file->stem) - (matches(file->stem, "*_mic[12]") ? 5 : 0);
    char path[PATH_MAX];
    TRY(path_printf(path, "%.*s../../txt/%s/%.*s.txt", file->folder_length, file->path,
                    file->parent, length, file->stem));
    return read_text(walk->corpus, path, 0, &utterance->text);
}

static bool is_timit(const struct file *file)
{
    return matches(file->grandparent, "dr[1-8]") && matches(file->parent, "[fm]???[0-9]");
}

/* The dialect region serves as the accent. A transcript starts with two sample numbers. */
static vl_status label_timit(struct walk *walk, const struct file *file,
                             struct utterance *utterance)
{
    struct corpus *corpus = walk->corpus;
    if (corpus->attributes.count == 0)
        TRY(corpus_widen(corpus, &(struct attributes){(const char *[]){"sex", "accent"}, 2}));
    utterance->speaker = pool_strdup(&corpus->pool, file->parent);
    utterance->values[0] = matches(file->parent, "f*") ? "f" : "m";
    utterance->values[1] = pool_printf(&corpus->pool, "dr%c", file->grandparent[2]);
    if (!utterance->speaker || !utterance->values[1])
        return VL_ERROR_MEMORY;
    char path[PATH_MAX];
    TRY(path_printf(path, "%.*s%s.%s", file->folder_length, file->path, file->stem,
                    isupper((unsigned char)file->stem[0]) ? "TXT" : "txt"));
    return read_text(corpus, path, 2, &utterance->text);
}

static bool is_wrapper(const char *folder, bool holds_folders)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(folder, "/"), folder);
    return is_one_of(column_name(name), holds_folders ? WRAPPERS_OF_FOLDERS : WRAPPERS);
}

static vl_status label_by_folder(struct walk *walk, struct utterance *utterance)
{
    const char *folder = utterance->place, *slash;
    while ((slash = strchr(folder, '/')) && is_wrapper(folder, strchr(slash + 1, '/') != NULL))
        folder = slash + 1;
    if (!slash) {
        if (folder > utterance->place)
            keep_first(&walk->unclaimed, utterance->place);
        return VL_OK;
    }
    if (!(utterance->speaker = pool_strndup(&walk->corpus->pool, folder, (size_t)(slash - folder))))
        return VL_ERROR_MEMORY;
    bool is_voxceleb = matches(utterance->speaker, "id[0-9][0-9][0-9][0-9][0-9]");
    if (strchr(slash + 1, '/') && !is_voxceleb)
        keep_first(&walk->nested, utterance->place);
    return VL_OK;
}

/* Nothing in a/b/c.wav says whether it is LANGUAGE/SPEAKER or SPEAKER/SESSION. */
static vl_status warn_of_layout(const struct walk *walk, struct problems *problems)
{
    const struct corpus *corpus = walk->corpus;
    for (size_t i = 0; walk->nested && i < corpus->count; i++)
        if (corpus->utterances[i].place == walk->nested)
            TRY(problems_add(problems, PROBLEM_WARNING,
                             "%s: the speaker of %s is taken to be '%s', not a folder below that; "
                             "if this is wrong, name a deeper folder or give a manifest",
                             corpus->name, walk->nested, corpus->utterances[i].speaker));
    if (walk->unclaimed)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: %s has no speaker, as its folders name a format or a split",
                         corpus->name, walk->unclaimed));
    return VL_OK;
}

static vl_status add_file(struct walk *walk, const FTSENT *entry)
{
    struct corpus *corpus = walk->corpus;
    const char *path = entry->fts_path, *relative = path + walk->root_length;
    const char *id = pool_strndup(&corpus->pool, relative, path_extension(relative) - relative);
    if (!id)
        return VL_ERROR_MEMORY;
    const struct file file = {
        .path = path,
        .stem = basename(id),
        .folder_length = (int)(basename(path) - path),
        .parent = entry->fts_parent->fts_name,
        .grandparent = entry->fts_level > 1 ? entry->fts_parent->fts_parent->fts_name : "",
    };
    if (is_second_microphone(&file)) {
        walk->second_microphones++;
        return VL_OK;
    }
    struct utterance *utterance = corpus_append(corpus, id);
    if (!utterance || !(utterance->path = pool_strdup(&corpus->pool, path)))
        return VL_ERROR_MEMORY;
    utterance->file_place = id;
    return is_librispeech(&file) ? label_librispeech(walk, &file, utterance)
           : is_vctk(&file)      ? label_vctk(walk, &file, utterance)
           : is_timit(&file)     ? label_timit(walk, &file, utterance)
                                 : label_by_folder(walk, utterance);
}

/* A video beside the audio that was taken from it is the same recording twice. */
static bool has_audio_twin(const char *path)
{
    static const char *const extensions[] = {"wav", "WAV", "flac", "mp3", "m4a", "ogg", "opus"};
    char twin[PATH_MAX];
    int length = (int)(path_extension(path) - path);
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_printf(twin, "%.*s.%s", length, path, extensions[i]) == VL_OK && is_file(twin))
            return true;
    return false;
}

static vl_status leave_out(struct walk *walk, struct left_out *files, const char *path)
{
    if (files->count++ == 0 || strcmp(path, files->first) < 0)
        files->first = pool_strdup(&walk->corpus->pool, path);
    return files->first ? VL_OK : VL_ERROR_MEMORY;
}

static vl_status tell_left_out(const struct walk *walk, struct problems *problems)
{
    if (walk->undecodable.count > 0)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s: left out %zu file(s) of audio without a header or in a rare format, "
                         "such as %s; convert them to WAV or FLAC",
                         walk->corpus->name, walk->undecodable.count, walk->undecodable.first));
    if (walk->videos.count > 0)
        TRY(problems_add(
            problems, PROBLEM_NOTICE,
            "%s: left out %zu video(s) beside an audio file of the same name, such as %s",
            walk->corpus->name, walk->videos.count, walk->videos.first));
    return VL_OK;
}

static vl_status visit(struct walk *walk, FTS *tree, FTSENT *entry)
{
    if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
        fts_set(tree, entry, FTS_SKIP);
        return VL_OK;
    }
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
        return FAIL(VL_ERROR_FILE, "%s: cannot list: %s", entry->fts_path,
                    strerror(entry->fts_errno));
    /* A broken link is taken too, so that it is reported. */
    bool is_leaf =
        entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS;
    walk->has_rttm |= is_leaf && has_extension(entry->fts_name, ".rttm");
    if (is_leaf && has_extension(entry->fts_name, UNDECODABLE_EXTENSIONS))
        return leave_out(walk, &walk->undecodable, entry->fts_path);
    if (!is_leaf || entry->fts_level == 0 || !has_audio_extension(entry->fts_name))
        return VL_OK;
    if (has_extension(entry->fts_name, VIDEO_EXTENSIONS) && has_audio_twin(entry->fts_path))
        return leave_out(walk, &walk->videos, entry->fts_path);
    if (walk->corpus->count == MAX_LIST_ROWS)
        return FAIL(VL_ERROR_LIMIT, "%s: more than the limit of %d files", walk->corpus->name,
                    MAX_LIST_ROWS);
    return add_file(walk, entry);
}

static vl_status walk_tree(struct walk *walk)
{
    char root[PATH_MAX];
    TRY(path_printf(root, "%s", walk->corpus->name));
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/')
        root[--length] = '\0';
    walk->root_length = length + (strcmp(root, "/") != 0);

    FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return FAIL_ERRNO("%s: cannot list", root);
    vl_status status = VL_OK;
    for (FTSENT *entry; status == VL_OK && (entry = fts_read(tree));)
        status = visit(walk, tree, entry);
    fts_close(tree);
    return status;
}

/* The table lies at the top of the published corpus, of which the user may have named a part, or
 * the folder that it was unpacked in. So it is looked for above the audio. */
static vl_status add_speaker_table(const struct walk *walk, struct problems *problems)
{
    const char *audio = walk->corpus->utterances[0].path;
    for (int depth = 1; depth <= MAX_TABLE_DEPTH; depth++) {
        char path[PATH_MAX];
        TRY(path_printf(path, "%.*s%.*s%s", (int)(basename(audio) - audio), audio, 3 * depth,
                        "../../../", walk->speaker_table));
        if (is_file(path))
            return corpus_add_speakers(walk->corpus, path, problems);
    }
    return VL_OK;
}

vl_status folder_read(struct corpus *corpus, const struct corpus_options *options,
                      struct problems *problems)
{
    struct walk walk = {.corpus = corpus};
    TRY(walk_tree(&walk));
    if (corpus->count == 0 && walk.undecodable.count > 0)
        return FAIL(
            VL_ERROR_FORMAT,
            "%s: its audio, such as %s, has no header or is in a rare format; convert it to "
            "WAV or FLAC",
            corpus->name, walk.undecodable.first);
    TRY(tell_left_out(&walk, problems));
    TRY(restore_extensions(corpus));
    TRY(corpus_settle(corpus, problems));
    if (!options->audio_only)
        TRY(warn_of_layout(&walk, problems));
    if (walk.speaker_table)
        TRY(add_speaker_table(&walk, problems));
    if (walk.second_microphones > 0)
        TRY(problems_add(problems, PROBLEM_NOTICE,
                         "%s: left out %zu _mic2 files, which repeat the _mic1 ones", corpus->name,
                         walk.second_microphones));
    if (walk.has_rttm && !options->is_system)
        TRY(problems_add(problems, PROBLEM_WARNING,
                         "%s is read as a folder of whole files; for the segments and speakers in "
                         "its RTTM files, join those with cat and name the result",
                         corpus->name));
    static const char *const manifests[] = {"manifest.tsv", "manifest.csv", "manifest.json",
                                            "manifest.jsonl", "validated.tsv"};
    for (size_t i = 0; i < COUNT_OF(manifests); i++)
        if (holds_file(corpus->name, manifests[i]))
            return problems_add(problems, PROBLEM_NOTICE,
                                "%s is read as a folder; name its %s to use the labels there",
                                corpus->name, manifests[i]);
    return VL_OK;
}
