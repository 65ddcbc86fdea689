#include "corpus/extract/remarks.h"

#include "nn/audio/channels.h"

/* A system treats all files alike, so this many show whether it mixed their channels. */
enum { SAMPLED_COPIES = 24 };

#define MIN_SPEECH_SHARE 0.5
#define MAX_SPEECH_RATIO 2.0

static const struct {
    enum audio_remark remark;
    enum severity severity;
    const char *finding, *advice;
} remarks[] = {
    {AUDIO_CHANNELS_CANCEL, PROBLEM_DOUBT, "the channels cancel when averaged",
     "choose one with --channel N, or a manifest's `channel` column"},
    {AUDIO_CHANNELS_DIFFER, PROBLEM_DOUBT, "channels that hold different sounds were averaged",
     "choose one with --channel N, or a manifest's `channel` column"},
    {AUDIO_FROM_MONO, PROBLEM_NOTICE, "there is only one channel",
     "it is taken to be the one that was chosen"},
    {AUDIO_PAST_HEADER, PROBLEM_WARNING, "there is more audio than the header says",
     "all of it was read"},
};

static vl_status tell_remark(struct corpus *corpus, size_t row, struct problems *problems)
{
    size_t count = 0;
    const char *example = NULL;
    for (const struct utterance *u = corpus->utterances; u < corpus->utterances + corpus->count;
         u++)
        if (!u->bad && u->remarks & remarks[row].remark && count++ == 0)
            example = utterance_name(u);
    if (count == 0 || corpus->remarks_told & remarks[row].remark)
        return VL_OK;
    corpus->remarks_told |= remarks[row].remark;
    if (corpus->count == 1)
        set_message("%s: %s; %s", example, remarks[row].finding, remarks[row].advice);
    else
        set_message("%s: %s in %zu of %zu utterances, such as %s; %s", corpus->name,
                    remarks[row].finding, count, corpus->count, example, remarks[row].advice);
    return remarks[row].severity == PROBLEM_DOUBT
               ? problems_doubt(problems, corpus->name, "%s", vl_last_error())
               : problems_add(problems, remarks[row].severity, "%s", vl_last_error());
}

vl_status corpus_tell_remarks(struct corpus *corpus, struct problems *problems)
{
    for (size_t row = 0; row < COUNT_OF(remarks); row++)
        TRY(tell_remark(corpus, row, problems));
    return VL_OK;
}

vl_status corpus_tell_pauses(const struct corpus *corpus, struct problems *problems)
{
    double seconds = 0, speech = 0;
    for (const struct utterance *u = corpus->utterances; u < corpus->utterances + corpus->count;
         u++) {
        if (u->bad || u->speech_only)
            continue;
        seconds += u->seconds;
        speech += u->speech_seconds;
    }
    if (speech >= MIN_SPEECH_SHARE * seconds)
        return VL_OK;
    return problems_add(problems, PROBLEM_WARNING,
                        "%s: %.0f%% of the audio is long pauses, which weaken the attackers; "
                        "--speech-only drops them",
                        corpus->name, 100 * (1 - speech / seconds));
}

/* Noise that a system adds can hide speech, or the pauses, from the detector. */
static vl_status compare_speech(const struct corpus *original, const struct corpus *system,
                                struct problems *problems)
{
    double before = 0, after = 0;
    for (size_t i = 0; i < system->count; i++) {
        const struct utterance *source = &original->utterances[i], *copy = &system->utterances[i];
        if (source->bad || copy->bad || !copy->speech_only)
            continue;
        before += source->speech_seconds;
        after += copy->speech_seconds;
    }
    if (after <= MAX_SPEECH_RATIO * before && before <= MAX_SPEECH_RATIO * after)
        return VL_OK;
    return problems_doubt(problems, system->name,
                          "%s: --speech-only keeps %.0f s of it but %.0f s of the originals, so it "
                          "has not found the same speech in both; list the speech as segments",
                          system->name, after, before);
}

static vl_status examine_copy(const struct utterance *source, const struct utterance *copy,
                              enum other_voice *finding)
{
    struct utterance whole = *source;
    whole.segment.channel = 0;
    struct audio mixed = {0}, chosen = {0}, copied = {0};
    *finding = OTHER_VOICE_UNKNOWN;
    vl_status status = utterance_audio(&whole, &mixed);
    if (status == VL_OK && mixed.remarks & AUDIO_CHANNELS_DIFFER &&
        (status = utterance_audio(source, &chosen)) == VL_OK &&
        (status = utterance_audio(copy, &copied)) == VL_OK)
        *finding = find_other_voice(&chosen, &mixed, &copied);
    audio_free(&mixed);
    audio_free(&chosen);
    audio_free(&copied);
    return status;
}

/* A system that was given both sides of a call may have mixed them, or taken the wrong one. */
static vl_status compare_channels(const struct corpus *original, const struct corpus *system,
                                  struct problems *problems)
{
    size_t judged = 0, faulty = 0, step = system->count / SAMPLED_COPIES + 1;
    const char *example = NULL;
    for (size_t i = 0; i < system->count; i += step) {
        const struct utterance *source = &original->utterances[i], *copy = &system->utterances[i];
        enum other_voice finding = OTHER_VOICE_UNKNOWN;
        if (!source->bad && !copy->bad && source->segment.channel > 0)
            TRY(examine_copy(source, copy, &finding));
        judged += finding != OTHER_VOICE_UNKNOWN;
        if (finding == OTHER_VOICE_HEARD && faulty++ == 0)
            example = utterance_name(copy);
    }
    if (2 * faulty <= judged)
        return VL_OK;
    return problems_doubt(problems, system->name,
                          "%s: %zu of %zu copies that were compared, such as %s, hold the voice "
                          "from another channel of their original; give the system only the "
                          "channel that is audited",
                          system->name, faulty, judged, example);
}

vl_status corpus_compare_selections(const struct corpus *original, const struct corpus *system,
                                    struct problems *problems)
{
    TRY(compare_speech(original, system, problems));
    return compare_channels(original, system, problems);
}
