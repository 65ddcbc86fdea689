/* Designs in which single utterances meet. No utterance meets itself, or its own copy. */
#include "audit/trials/design.h"

#include "base/random.h"
#include "base/sizes.h"

enum { DEFAULT_SAMPLE = 1000000 }; /* pairs */

/* A design in the making. A class is a speaker or an accent. */
struct pairing {
    const struct cohort *cohort;
    const struct trial_rules *rules;
    enum trait trait;
    size_t classes;
    struct design *design;
};

static uint32_t class_of(const struct pairing *pairing, size_t speaker)
{
    return pairing->trait == TRAIT_SPEAKER ? speaker : pairing->cohort->accent.of[speaker];
}

static bool share(const struct labels *labels, size_t a, size_t b)
{
    return labels->of[a] == labels->of[b] && labels->of[a] != NO_GROUP;
}

bool kept_apart(const struct cohort *cohort, const struct trial_rules *rules, size_t a, size_t b)
{
    return share_speech(cohort, a, b) ||
           (rules->exclude_recording && share(&cohort->recording, a, b)) ||
           (rules->exclude_text && share(&cohort->text, a, b));
}

static bool speakers_meet(const struct pairing *pairing, size_t a, size_t b)
{
    enum impostors impostors = pairing->rules->impostors;
    if (class_of(pairing, a) == NO_GROUP || class_of(pairing, b) == NO_GROUP)
        return false;
    if (a == b)
        return pairing->trait == TRAIT_SPEAKER || pairing->rules->same_speaker_accents;
    if (impostors != IMPOSTORS_ANY && !share(&pairing->cohort->sex, a, b))
        return false;
    return impostors != IMPOSTORS_SAME_SEX_AND_ACCENT || pairing->trait == TRAIT_ACCENT ||
           share(&pairing->cohort->accent, a, b);
}

static double count_pairs(const struct cohort *cohort)
{
    return cohort->count * (cohort->count - 1.0) / 2;
}

static vl_status begin(struct pool *pool, struct pairing *pairing, double capacity)
{
    const struct cohort *cohort = pairing->cohort;
    if (capacity > MAX_PAIRS)
        return FAIL(VL_ERROR_LIMIT,
                    "%zu utterances would give %.0f pairs, and the limit is %d; draw fewer with "
                    "--pairs N, or give a list with --trials",
                    cohort->count, capacity, MAX_PAIRS);
    struct design *design = pairing->design;
    *design = (struct design){.enrolments = POOL_NEW(pool, struct enrolment, cohort->count),
                              .enrolment_count = cohort->count,
                              .pairs = POOL_NEW(pool, struct pair, (size_t)capacity),
                              .unordered = true};
    if (!design->enrolments || !design->pairs)
        return FAIL_MEMORY();
    for (size_t i = 0; i < cohort->count; i++)
        design->enrolments[i] = (struct enrolment){&cohort->id.of[i], 1, cohort->speaker.of[i]};
    return VL_OK;
}

static struct pairing pairing_of(const struct cohort *cohort, enum trait trait,
                                 const struct trial_rules *rules, struct design *design)
{
    size_t classes = trait == TRAIT_SPEAKER ? cohort->speaker.count : cohort->accent.count;
    return (struct pairing){cohort, rules, trait, classes, design};
}

static void spread_weight(struct design *design, size_t first)
{
    for (size_t i = first; i < design->count; i++)
        design->pairs[i].weight = (float)(1.0 / (design->count - first));
}

/* ---- All pairs ---- */

/* Adds two speakers' pairs, with a total weight of 1 if `weighted`. False if they have none. */
static bool add_meeting(const struct pairing *pairing, size_t a, size_t b, bool weighted)
{
    const struct labels *speaker = &pairing->cohort->speaker;
    bool target = class_of(pairing, a) == class_of(pairing, b);
    size_t first = pairing->design->count;
    for (size_t i = 0; i < size_of(speaker, a); i++) {
        for (size_t j = a == b ? i + 1 : 0; j < size_of(speaker, b); j++) {
            uint32_t u = members_of(speaker, a)[i], v = members_of(speaker, b)[j];
            if (!kept_apart(pairing->cohort, pairing->rules, u, v))
                design_add(pairing->design, (struct pair){u, v, 1, target});
        }
    }
    if (weighted)
        spread_weight(pairing->design, first);
    return pairing->design->count > first;
}

/* Each class gets a weight of 1 for its targets, and 1 to divide among the classes that it meets.
 * `meetings`, [classes][classes], counts the pairs of speakers that share each such part. */
static void equalise_classes(const struct pairing *pairing, const uint32_t *meetings,
                             uint32_t *rivals)
{
    size_t classes = pairing->classes;
    for (size_t a = 0; a < classes; a++)
        for (size_t b = 0; b < classes; b++)
            rivals[a] += a != b && meetings[a * classes + b] > 0;

    const uint32_t *speaker = pairing->cohort->speaker.of;
    for (size_t i = 0; i < pairing->design->count; i++) {
        struct pair *pair = &pairing->design->pairs[i];
        size_t a = class_of(pairing, speaker[pair->enrolment]);
        size_t b = class_of(pairing, speaker[pair->test]);
        double part = a == b ? 1 : 1.0 / rivals[a] + 1.0 / rivals[b];
        pair->weight = (float)(pair->weight * part / meetings[a * classes + b]);
    }
}

vl_status design_all_pairs(struct pool *pool, const struct cohort *cohort, enum trait trait,
                           const struct trial_rules *rules, bool weighted, struct design *design)
{
    struct pairing pairing = pairing_of(cohort, trait, rules, design);
    size_t classes = pairing.classes;
    TRY(begin(pool, &pairing, classes ? count_pairs(cohort) : 0));
    struct pool scratch = {0};
    uint32_t *meetings = POOL_NEW(&scratch, uint32_t, classes * classes + classes);
    if (!meetings)
        return FAIL_MEMORY();

    for (size_t a = 0; classes && a < cohort->speaker.count; a++) {
        for (size_t b = a; b < cohort->speaker.count; b++) {
            if (!speakers_meet(&pairing, a, b) || !add_meeting(&pairing, a, b, weighted))
                continue;
            size_t x = class_of(&pairing, a), y = class_of(&pairing, b);
            meetings[y * classes + x] = ++meetings[x * classes + y];
        }
    }
    if (weighted)
        equalise_classes(&pairing, meetings, meetings + classes * classes);
    pool_free(&scratch);
    return VL_OK;
}

/* ---- A sample ---- */

/* A seeded permutation of the numbers below 2^bits: it draws without replacement or memory. */
static uint64_t permute(uint64_t x, int bits, uint64_t seed)
{
    for (uint64_t round = 0; round < 4; round++) {
        uint64_t key = random_bits(seed, round);
        x = (x * (key | 1) + (key >> 32)) & ((UINT64_C(1) << bits) - 1);
        x ^= x >> (bits / 2 + 1);
    }
    return x;
}

/* Of a pair's two utterances only one may draw it, so that it is never drawn twice. */
static bool may_draw(uint32_t u, uint32_t v)
{
    return (u < v) == ((u + v) % 2 == 0);
}

/* Draws one class's targets, or its non-targets. `own` are its utterances. */
static void draw_pairs(const struct pairing *pairing, const uint32_t *own, size_t own_count,
                       bool target, size_t quota, uint64_t seed)
{
    const struct cohort *cohort = pairing->cohort;
    uint64_t candidates = own_count * (target ? own_count : cohort->count);
    int bits = 0;
    while (UINT64_C(1) << bits < candidates)
        bits++;

    size_t first = pairing->design->count;
    for (uint64_t i = 0; i >> bits == 0 && pairing->design->count - first < quota; i++) {
        uint64_t drawn = permute(i, bits, seed);
        if (drawn >= candidates)
            continue;
        uint32_t u = own[drawn % own_count];
        uint32_t v = target ? own[drawn / own_count] : drawn / own_count;
        uint32_t a = cohort->speaker.of[u], b = cohort->speaker.of[v];
        if (may_draw(u, v) && (class_of(pairing, a) == class_of(pairing, b)) == target &&
            speakers_meet(pairing, a, b) && !kept_apart(cohort, pairing->rules, u, v))
            design_add(pairing->design, (struct pair){u, v, 1, target});
    }
    spread_weight(pairing->design, first);
}

vl_status design_sample(struct pool *pool, const struct cohort *cohort, enum trait trait,
                        const struct trial_rules *rules, size_t quota, uint64_t seed,
                        struct design *design)
{
    struct pairing pairing = pairing_of(cohort, trait, rules, design);
    TRY(begin(pool, &pairing, fmin(2.0 * quota * pairing.classes, count_pairs(cohort))));

    struct labels classes = cohort->speaker;
    if (trait == TRAIT_ACCENT) {
        const char **accents = POOL_NEW(pool, const char *, cohort->count);
        if (!accents)
            return FAIL_MEMORY();
        for (size_t i = 0; i < cohort->count; i++) {
            uint32_t accent = class_of(&pairing, cohort->speaker.of[i]);
            accents[i] = accent == NO_GROUP ? NULL : cohort->accent.names[accent];
        }
        TRY(labels_from(pool, accents, cohort->count, &classes));
    }
    for (size_t c = 0; c < classes.count; c++)
        for (size_t target = 0; target < 2; target++)
            draw_pairs(&pairing, members_of(&classes, c), size_of(&classes, c), target, quota,
                       random_bits(seed, 2 * c + target));
    return VL_OK;
}

size_t default_quota(const struct cohort *cohort, enum trait trait)
{
    size_t classes = pairing_of(cohort, trait, NULL, NULL).classes;
    return count_pairs(cohort) <= MAX_PAIRS ? 0 : divide_up(DEFAULT_SAMPLE / 2, classes);
}

/* ---- Designs made from another ---- */

static vl_status derive(struct pool *pool, const struct design *from, size_t capacity,
                        struct design *design)
{
    *design = (struct design){.enrolments = from->enrolments,
                              .enrolment_count = from->enrolment_count,
                              .pairs = POOL_NEW(pool, struct pair, capacity)};
    return design->pairs ? VL_OK : FAIL_MEMORY();
}

static void add_both_ways(struct design *design, struct pair pair)
{
    design_add(design, pair);
    design_add(design, (struct pair){pair.test, pair.enrolment, pair.weight, pair.target});
}

vl_status design_mirror(struct pool *pool, const struct design *design, struct design *mirrored)
{
    TRY(derive(pool, design, 2 * design->count, mirrored));
    for (size_t i = 0; i < design->count; i++)
        add_both_ways(mirrored, design->pairs[i]);
    return VL_OK;
}

vl_status design_own_copies(struct pool *pool, const struct design *design, struct design *copies)
{
    TRY(derive(pool, design, 2 * design->count + design->enrolment_count, copies));
    for (uint32_t i = 0; i < design->enrolment_count; i++)
        design_add(copies, (struct pair){i, i, 1, true});
    for (size_t i = 0; i < design->count; i++)
        if (!design->pairs[i].target)
            add_both_ways(copies, design->pairs[i]);
    return VL_OK;
}
