#include "audit/soundness/faults.h"

#include "audit/trials/cohort.h"

enum { NAMED_FILES = 3 };

/* Faults are material in this many of a set's utterances, if they are also this share of it. A
 * share of broken files moves an EER by up to as many points. */
struct limit {
    size_t count;
    double share;
};

static const struct limit OF_CORPUS = {2, 0.03}, OF_GROUP = {3, 0.15}, OF_SPEAKER = {3, 0.5};

/* Each follows "3 of 40". */
static const char *const wordings[FAULT_KINDS] = {
    [FAULT_SHORT] = "files are cut short, and lack much of the speech",
    [FAULT_NO_SPEECH] = "files hold no speech, only noise or a steady sound",
    [FAULT_BACKWARDS] = "files are their originals played backwards",
    [FAULT_SWAPPED] = "files are under the wrong name, as each follows another's original",
    [FAULT_STRAY] = "files do not follow the loudness of their originals",
    [FAULT_UNRELATED] = "files follow neither the loudness nor the duration of their originals",
    [FAULT_ALIKE] = "embeddings are alike, one and the same vector for different speakers",
};

static bool exceeds(struct limit limit, size_t faulty, size_t count)
{
    return faulty >= limit.count && (double)faulty >= limit.share * (double)count;
}

/* The gravest of a kind after `previous`, with ties in the corpus's order. NULL after the last. */
static const struct fault *next_worst(const struct fault *faults, size_t count,
                                      enum fault_kind kind, const struct fault *previous)
{
    const struct fault *worst = NULL;
    for (const struct fault *fault = faults; fault < faults + count; fault++) {
        bool is_later = !previous || fault->gravity < previous->gravity ||
                        (fault->gravity == previous->gravity && fault > previous);
        if (fault->kind == kind && is_later && (!worst || fault->gravity > worst->gravity))
            worst = fault;
    }
    return worst;
}

/* NULL if memory runs out. */
static const char *name_worst(struct pool *pool, const struct corpus *corpus,
                              const struct fault *faults, enum fault_kind kind)
{
    const char *names = "";
    const struct fault *fault = next_worst(faults, corpus->count, kind, NULL);
    for (int named = 0; names && fault && named < NAMED_FILES; named++) {
        const struct utterance *utterance = &corpus->utterances[fault - faults];
        bool is_file = kind != FAULT_ALIKE && utterance->segment.end == 0;
        names = pool_printf(pool, "%s%s%s%s%s", names, named ? ", " : "",
                            is_file ? utterance_name(utterance) : utterance->id,
                            fault->source ? " follows " : "", fault->source ? fault->source : "");
        fault = next_worst(faults, corpus->count, kind, fault);
    }
    return names;
}

/* Divides the utterances by an attribute, or by speaker. If the faults are material in any class,
 * adds the class with the most to the account. */
static vl_status check_classes(struct pool *pool, const struct corpus *corpus, int attribute,
                               const struct fault *faults, struct damage *damage)
{
    const char **texts = POOL_NEW(pool, const char *, corpus->count);
    if (!texts)
        return VL_ERROR_MEMORY;
    bool by_speaker = attribute == NO_ATTRIBUTE;
    for (size_t i = 0; i < corpus->count; i++) {
        const struct utterance *utterance = &corpus->utterances[i];
        if (!utterance->bad)
            texts[i] = by_speaker ? utterance->speaker : utterance->values[attribute];
    }
    struct labels classes;
    TRY(labels_from(pool, texts, corpus->count, &classes));

    size_t worst = 0, most = 0;
    for (size_t c = 0; c < classes.count; c++) {
        size_t faulty = 0, size = size_of(&classes, c);
        for (size_t i = 0; i < size; i++)
            faulty += faults[members_of(&classes, c)[i]].kind != FAULT_NONE;
        if (faulty > most && exceeds(by_speaker ? OF_SPEAKER : OF_GROUP, faulty, size)) {
            worst = c;
            most = faulty;
        }
    }
    if (most == 0)
        return VL_OK;
    damage->material = true;
    damage->account = pool_printf(pool, "%s, among them %zu of the %zu with %s=%s", damage->account,
                                  most, size_of(&classes, worst),
                                  by_speaker ? "speaker" : corpus->attributes.names[attribute],
                                  classes.names[worst]);
    return damage->account ? VL_OK : VL_ERROR_MEMORY;
}

vl_status sum_up_faults(struct pool *pool, const struct corpus *corpus, const struct fault *faults,
                        struct damage *damage)
{
    size_t counts[FAULT_KINDS] = {0}, checked = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        checked += !corpus->utterances[i].bad;
        counts[faults[i].kind]++;
    }
    size_t faulty = corpus->count - counts[FAULT_NONE];
    *damage = (struct damage){.material = exceeds(OF_CORPUS, faulty, checked)};
    for (enum fault_kind kind = FAULT_NONE + 1; kind < FAULT_KINDS; kind++) {
        if (counts[kind] == 0)
            continue;
        const char *before = damage->account, *worst = name_worst(pool, corpus, faults, kind);
        damage->account =
            worst ? pool_printf(pool, "%s%s%zu of %zu %s (worst: %s)", before ? before : "",
                                before ? "; " : "", counts[kind], checked, wordings[kind], worst)
                  : NULL;
        if (!damage->account)
            return VL_ERROR_MEMORY;
    }
    int attributes = (int)corpus->attributes.count;
    for (int a = NO_ATTRIBUTE; faulty > 0 && !damage->material && a < attributes; a++)
        TRY(check_classes(pool, corpus, a, faults, damage));
    return VL_OK;
}
