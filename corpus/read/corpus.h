/* A corpus: utterances, who spoke them, and where their audio is. */
#ifndef CORPUS_READ_CORPUS_H
#define CORPUS_READ_CORPUS_H

#include "base/digest.h"
#include "corpus/read/problems.h"
#include "corpus/read/speakers.h"
#include "nn/audio/decode.h"

#include <stdbool.h>

struct utterance {
    const char *id;
    const char *speaker; /* "" if unknown */
    const char *text;    /* "" if unknown, or if it is `wordless` */
    const char **values; /* [corpus.attributes.count]; "" where unknown */

    /* Its audio has one of these three sources, or none in a corpus of labels alone. */
    const char *path;
    const char *command;      /* a wav.scp pipe, under --allow-pipes */
    const struct audio *held; /* what came on standard input; `path` then only names it */
    struct segment segment;
    bool speech_only; /* utterance_load drops its long pauses */

    /* Its file's path within the corpus, without the extension. Where it has no file, or is a
     * segment of one, `place` is its id instead. */
    const char *place, *file_place; /* the second is NULL if there is no such path */

    const char *list; /* the file that lists it, or NULL if it was found in a folder */
    size_t line;

    bool wordless;         /* a transcript lists it with no words */
    bool bad;              /* it has a PROBLEM_ERROR, and later steps pass over it */
    double seconds;        /* 0 until its audio has been looked at */
    double speech_seconds; /* of those, less long pauses; 0 until they have been looked for */
    unsigned remarks;      /* as in struct audio; 0 until it has been loaded */
    int rate;              /* 0 until it has been loaded */
    struct digest digest;  /* of its rate and samples; "" until corpus_check */
};

struct corpus {
    struct pool pool;
    const char *name; /* the path as given */
    struct utterance *utterances;
    size_t count;
    struct attributes attributes;
    unsigned remarks_told; /* by corpus_tell_remarks */
};

struct corpus_options {
    bool allow_pipes;      /* run wav.scp commands that do more than decode one file */
    const char *data_root; /* for $data_root in a manifest; NULL takes the manifest's folder */
    int channel;           /* from 1, for each utterance that lists none; 0 for no choice */
    bool speech_only;
    bool is_system;      /* a system's speech: `data_root` is only for what is not beside it */
    bool audio_only;     /* its speakers will not be used, so doubts about them go unsaid */
    bool ids_are_global; /* an id in several inputs is one utterance, and the last is taken */
};

/* Reads a manifest (a table, JSON or RTTM), a Kaldi folder, a folder of audio (LibriSpeech, VCTK
 * and TIMIT with their speaker tables and transcripts), one audio file, or "-". The audio need not
 * exist. Utterances are in strcmp order of their ids, which are unique: a mere repeat is dropped,
 * and any other duplicate is one bad utterance. Faults of single utterances go to `problems`; a
 * failure means that nothing could be read. Call corpus_free either way. */
vl_status corpus_read(const char *path, const struct corpus_options *options,
                      struct problems *problems, struct corpus *corpus);

/* Several inputs as one corpus, each in turn: not in id order, and without attributes. */
vl_status corpus_gather(const char *const *paths, size_t count,
                        const struct corpus_options *options, struct problems *problems,
                        struct corpus *corpus);

void corpus_free(struct corpus *corpus);

/* NULL if there is no such utterance. */
struct utterance *corpus_find(const struct corpus *corpus, const char *id);

/* Adds the attributes in a speaker table. Where the two disagree it wins, with a warning. */
vl_status corpus_add_speakers(struct corpus *corpus, const char *path, struct problems *problems);

/* One of `other`'s speakers who is in `corpus` too, however spelt; NULL if there is none. */
vl_status find_shared_speaker(const struct corpus *corpus, const struct corpus *other,
                              const char **shared);

/* Rearranges a system's corpus so that its utterance i is the copy of the original's utterance i,
 * matched by id, then relative path, then unique stem; a segment also by its recording. Each takes
 * its original's id and labels, whose strings stay the original's. One that is missing is bad;
 * surplus ones get a notice. It fails if any copy is the very audio that the originals name. */
vl_status corpus_match(const struct corpus *original, struct corpus *system,
                       struct problems *problems);

/* Records a problem as "LIST:LINE: message". An error also marks the utterance bad. */
PRINTF_LIKE(5)
vl_status utterance_problem(const struct corpus *corpus, struct utterance *utterance,
                            struct problems *problems, enum severity severity, const char *format,
                            ...);

/* Decodes an utterance as it was recorded, pauses and all, from whichever source it has. Safe on
 * several threads. */
vl_status utterance_audio(const struct utterance *utterance, struct audio *audio);

static inline bool has_times(struct segment segment)
{
    return segment.start > 0 || segment.end > 0;
}

/* Whether two parts of one recording share a moment, or a channel. */
static inline bool times_overlap(struct segment a, struct segment b)
{
    return (b.end == 0 || a.start < b.end) && (a.end == 0 || b.start < a.end);
}

static inline bool channels_overlap(struct segment a, struct segment b)
{
    return a.channel == b.channel || a.channel == 0 || b.channel == 0;
}

/* A text that is the same for the utterances of one recording, whatever the link or path to it, and
 * for its twins in other formats: wav/a.wav and mp3/a.mp3. NULL if memory runs out. */
const char *recording_key(struct pool *pool, const struct utterance *utterance);

/* What messages call its audio: the path, else the id. */
const char *utterance_name(const struct utterance *utterance);

#endif
