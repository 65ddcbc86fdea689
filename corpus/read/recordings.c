#include "corpus/read/recordings.h"

#include "base/file.h"
#include "base/names.h"

#include <math.h>
#include <string.h>

/* A recording may be longer than can be read at once. */
enum { STEP_SECONDS = MAX_AUDIO_SECONDS - 10, MAX_STEPS = 100 };

struct recording {
    double seconds[2]; /* by its header, and by decoding; 0 until asked for, NaN if unreadable */
    size_t copies;     /* how many utterances take all of it for their copy */
    int channel;       /* the latest that a copy is read on */
    bool has_sides;    /* copies are read on several */
};

struct shelf {
    struct names names;
    struct recording *recordings;
};

/* The pointer holds until the next call. */
static vl_status find_recording(struct shelf *shelf, const struct utterance *utterance,
                                struct recording **recording)
{
    char name[PATH_MAX + 32];
    snprintf(name, sizeof name, "%jd:%s", (intmax_t)utterance->segment.offset,
             utterance->command ? utterance->command : utterance_name(utterance));
    size_t known = shelf->names.count;
    uint32_t number;
    TRY(names_add(&shelf->names, name, &number));
    if (number == known)
        TRY(POOL_APPEND(&shelf->names.pool, shelf->recordings, known, (struct recording){0}));
    *recording = &shelf->recordings[number];
    return VL_OK;
}

static vl_status measure_from(struct utterance *rest, bool decode, double *seconds)
{
    if (!decode && rest->path && !rest->held && is_file(rest->path))
        return audio_probe(rest->path, rest->segment, seconds);
    struct audio audio;
    TRY(utterance_audio(rest, &audio));
    *seconds = (double)audio.count / audio.rate;
    audio_free(&audio);
    return VL_OK;
}

/* The length of the whole recording that an utterance lies in. */
static vl_status measure(struct shelf *shelf, const struct utterance *utterance, bool decode,
                         double *seconds)
{
    struct recording *recording;
    TRY(find_recording(shelf, utterance, &recording));
    struct utterance rest = *utterance;
    for (int step = 0; recording->seconds[decode] == 0; step++) {
        rest.segment =
            (struct segment){.start = step * STEP_SECONDS, .offset = utterance->segment.offset};
        vl_status status = measure_from(&rest, decode, seconds);
        if (is_machine_fault(status))
            return status;
        if (status != VL_ERROR_LIMIT || step == MAX_STEPS)
            recording->seconds[decode] =
                status == VL_OK && *seconds > 0 ? rest.segment.start + *seconds : NAN;
    }
    *seconds = recording->seconds[decode];
    return VL_OK;
}

/* Codecs and vocoders add or drop a few frames. */
static bool is_about(double seconds, double expected)
{
    return fabs(seconds - expected) <= fmin(0.05 + 0.02 * expected, 0.5);
}

enum extent { EXTENT_CUT, EXTENT_WHOLE, EXTENT_RETIMED /* whole, but of another length */ };

struct lengths {
    double copy, recording; /* seconds */
};

/* What a copy with no times of its own holds. A system may change a length, so one that is
 * `must_be_whole` or `may_be_whole` by its name is decoded before it is judged: a header's length
 * can be a guess. */
static vl_status find_extent(struct shelf *shelf, const struct utterance *source,
                             const struct utterance *copy, struct lengths *lengths,
                             enum extent *extent)
{
    struct recording *recording;
    TRY(find_recording(shelf, copy, &recording));
    bool is_shared = recording->copies > 1;
    bool is_namesake = source->file_place && copy->file_place &&
                       strcmp(basename(source->file_place), basename(copy->file_place)) == 0;
    struct segment part = source->segment;
    *extent = EXTENT_CUT;
    for (int decode = 0; decode <= (is_shared || is_namesake); decode++) {
        TRY(measure(shelf, copy, decode, &lengths->copy));
        if (!is_shared && part.end > 0 && is_about(lengths->copy, part.end - part.start))
            return VL_OK;
        TRY(measure(shelf, source, decode, &lengths->recording));
        if (is_about(lengths->copy, lengths->recording)) {
            *extent = EXTENT_WHOLE;
            return VL_OK;
        }
    }
    double cut = (part.end > 0 ? part.end : lengths->recording) - part.start;
    if (isnan(lengths->copy + lengths->recording)) /* the check of the audio will say why */
        *extent = is_shared ? EXTENT_WHOLE : EXTENT_CUT;
    else if (is_shared || (is_namesake && lengths->recording > 1.5 * cut &&
                           lengths->copy > (cut + lengths->recording) / 2))
        *extent = EXTENT_RETIMED;
    return VL_OK;
}

static bool lacks_times(const struct utterance *source, const struct utterance *copy)
{
    return !source->bad && !copy->bad && has_times(source->segment) && !has_times(copy->segment);
}

static vl_status cut_all(struct shelf *shelf, const struct corpus *original, struct corpus *system,
                         struct problems *problems)
{
    for (size_t i = 0; i < system->count; i++) {
        struct recording *recording;
        if (!lacks_times(&original->utterances[i], &system->utterances[i]))
            continue;
        TRY(find_recording(shelf, &system->utterances[i], &recording));
        recording->copies++;
    }
    size_t cut = 0;
    for (size_t i = 0; i < system->count; i++) {
        const struct utterance *source = &original->utterances[i];
        struct utterance *copy = &system->utterances[i];
        struct lengths lengths;
        enum extent extent = EXTENT_CUT;
        if (lacks_times(source, copy))
            TRY(find_extent(shelf, source, copy, &lengths, &extent));
        if (extent == EXTENT_RETIMED)
            TRY(utterance_problem(system, copy, problems, PROBLEM_ERROR,
                                  "%s lasts %.2f s and its original %.2f s, so the segment '%s' "
                                  "cannot be cut from it at the same times; give the system a "
                                  "manifest with its own times",
                                  utterance_name(copy), lengths.copy, lengths.recording, copy->id));
        if (extent == EXTENT_WHOLE) {
            copy->segment.start = source->segment.start;
            copy->segment.end = source->segment.end;
            cut++;
        }
    }
    return cut == 0 ? VL_OK
                    : problems_add(problems, PROBLEM_NOTICE,
                                   "%s holds whole recordings: %zu segments are cut from them at "
                                   "the originals' times",
                                   system->name, cut);
}

/* A system keeps the channels, or writes the one that it was given. */
static vl_status pass_on_channels(struct shelf *shelf, const struct corpus *original,
                                  struct corpus *system)
{
    for (size_t i = 0; i < system->count; i++) {
        struct utterance *copy = &system->utterances[i];
        struct segment *own = &copy->segment;
        own->channel = own->channel ? own->channel : original->utterances[i].segment.channel;
        own->mono_will_do = true;
        struct recording *recording;
        if (copy->bad || own->channel == 0)
            continue;
        TRY(find_recording(shelf, copy, &recording));
        recording->has_sides |= recording->channel && recording->channel != own->channel;
        recording->channel = own->channel;
    }
    return VL_OK;
}

/* One channel cannot be the copy of two. */
static vl_status refuse_mixtures(struct shelf *shelf, struct corpus *system,
                                 struct problems *problems)
{
    for (struct utterance *u = system->utterances; u < system->utterances + system->count; u++) {
        struct recording *recording;
        if (u->bad || u->segment.channel == 0)
            continue;
        TRY(find_recording(shelf, u, &recording));
        if (!recording->has_sides)
            continue;
        struct utterance second = *u;
        second.segment = (struct segment){.end = 0.01, .channel = 2, .offset = u->segment.offset};
        double seconds;
        if (measure_from(&second, true, &seconds) == VL_ERROR_AUDIO)
            TRY(utterance_problem(system, u, problems, PROBLEM_ERROR,
                                  "%s; it is the copy of several channels, so it must keep them "
                                  "apart",
                                  vl_last_error()));
    }
    return VL_OK;
}

vl_status cut_like_originals(const struct corpus *original, struct corpus *system,
                             struct problems *problems)
{
    struct shelf shelf = {0};
    vl_status status = pass_on_channels(&shelf, original, system);
    if (status == VL_OK)
        status = refuse_mixtures(&shelf, system, problems);
    if (status == VL_OK)
        status = cut_all(&shelf, original, system, problems);
    pool_free(&shelf.names.pool);
    return status;
}
