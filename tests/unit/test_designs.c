#include "audit/trials/design.h"
#include "tests/unit/unit.h"

/* Speaker k has k + 2 utterances, and utterance n reads text n of recording n / 2. */
static const struct {
    const char *name, *sex, *accent;
} people[] = {{"a", "f", "x"}, {"b", "m", "x"}, {"c", "f", "x"},
              {"d", "f", "y"}, {"e", "m", "y"}, {"f", "m", ""}};

enum { SPEAKERS = COUNT_OF(people), UTTERANCES = 27 };

static struct pool pool;
static struct cohort cohort;

static int make_cohort(__attribute__((unused)) void **state)
{
    static const char *names[] = {"sex", "accent", "recording"}, *values[UTTERANCES][3];
    static struct utterance utterances[UTTERANCES];
    static struct corpus corpus = {.utterances = utterances, .attributes = {names, 3}};
    for (size_t s = 0; s < SPEAKERS; s++) {
        for (size_t n = 0; n < s + 2; n++, corpus.count++) {
            values[corpus.count][0] = people[s].sex;
            values[corpus.count][1] = people[s].accent;
            values[corpus.count][2] = pool_printf(&pool, "%s%zu", people[s].name, n / 2);
            utterances[corpus.count] =
                (struct utterance){.id = pool_printf(&pool, "%s%zu", people[s].name, n),
                                   .speaker = people[s].name,
                                   .text = pool_printf(&pool, "%zu", n),
                                   .values = values[corpus.count]};
        }
    }
    return cohort_from(&pool, &corpus, &cohort) != VL_OK;
}

static int free_cohort(__attribute__((unused)) void **state)
{
    pool_free(&pool);
    return 0;
}

static struct design all_pairs(enum trait trait, struct trial_rules rules)
{
    struct design design;
    assert_ok(design_all_pairs(&pool, &cohort, trait, &rules, true, &design));
    return design;
}

/* The weight of the targets, or the non-targets, that have one of these speakers on a side. */
static double weight_of(const struct design *design, const char *speakers, bool target)
{
    double sum = 0;
    for (const struct pair *pair = design->pairs; pair < design->pairs + design->count; pair++)
        if (pair->target == target && (strchr(speakers, cohort.id.names[pair->enrolment][0]) ||
                                       strchr(speakers, cohort.id.names[pair->test][0])))
            sum += pair->weight;
    return sum;
}

TEST(each_speaker_counts_equally)
{
    struct design design = all_pairs(TRAIT_SPEAKER, (struct trial_rules){0});
    assert_int_equal(design.count, 27 * 26 / 2);
    assert_int_equal(design.targets, 1 + 3 + 6 + 10 + 15 + 21);
    for (size_t s = 0; s < SPEAKERS; s++) {
        assert_near(weight_of(&design, people[s].name, true), 1, 1e-6);
        assert_near(weight_of(&design, people[s].name, false), 2, 1e-6);
    }
}

TEST(each_accent_counts_equally_and_needs_two_speakers)
{
    struct design design = all_pairs(TRAIT_ACCENT, (struct trial_rules){0});
    assert_int_equal(design.targets, 2 * 3 + 2 * 4 + 3 * 4 + 5 * 6);
    assert_int_equal(design.count - design.targets, 9 * 11);
    assert_near(weight_of(&design, "abc", true), 1, 1e-6);
    assert_near(weight_of(&design, "de", true), 1, 1e-6);
    assert_near(weight_of(&design, "a", true), weight_of(&design, "c", true), 1e-6);
    assert_near(weight_of(&design, "f", false), 0, 0);

    size_t apart = design.targets;
    design = all_pairs(TRAIT_ACCENT, (struct trial_rules){.same_speaker_accents = true});
    assert_int_equal(design.targets - apart, 1 + 3 + 6 + 10 + 15);
}

TEST(rules_take_pairs_away)
{
    struct design design =
        all_pairs(TRAIT_SPEAKER, (struct trial_rules){.impostors = IMPOSTORS_SAME_SEX});
    assert_int_equal(design.count - design.targets, (8 + 10 + 20) + (18 + 21 + 42));
    design =
        all_pairs(TRAIT_SPEAKER, (struct trial_rules){.impostors = IMPOSTORS_SAME_SEX_AND_ACCENT});
    assert_int_equal(design.count - design.targets, 2 * 4);
    design = all_pairs(TRAIT_SPEAKER, (struct trial_rules){.exclude_recording = true});
    assert_int_equal(design.targets, 56 - (1 + 1 + 2 + 2 + 3 + 3));
    design = all_pairs(TRAIT_SPEAKER, (struct trial_rules){.exclude_text = true});
    assert_int_equal(design.count, 351 - (15 + 15 + 10 + 6 + 3 + 1));
}

TEST(a_sample_never_repeats_a_pair_and_can_reach_them_all)
{
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        struct trial_rules rules = {.exclude_text = true};
        struct design sample, all = all_pairs(trait, rules);
        assert_ok(design_sample(&pool, &cohort, trait, &rules, 1000, 7, &sample));
        assert_int_equal(sample.count, all.count);
        assert_int_equal(sample.targets, all.targets);
        bool seen[UTTERANCES][UTTERANCES] = {0};
        for (const struct pair *pair = sample.pairs; pair < sample.pairs + sample.count; pair++) {
            assert_false(seen[pair->enrolment][pair->test]);
            seen[pair->enrolment][pair->test] = seen[pair->test][pair->enrolment] = true;
        }
    }
    struct design sample;
    assert_ok(
        design_sample(&pool, &cohort, TRAIT_SPEAKER, &(struct trial_rules){0}, 4, 7, &sample));
    assert_int_equal(sample.targets, 1 + 3 + 4 * 4);
    assert_int_equal(sample.count - sample.targets, 4 * SPEAKERS);
    assert_near(weight_of(&sample, "a", true), weight_of(&sample, "f", true), 1e-6);
}

TEST(a_benchmark_shrinks_to_what_the_corpus_has)
{
    struct benchmark_size size = size_benchmark(&cohort, &cohort.sex, 0);
    assert_int_equal(size.trials, 2); /* only e and f could give 3 */
    assert_int_equal(size.speakers, 2);
    assert_int_equal(size_benchmark(&cohort, &cohort.sex, 3).speakers, 0);
    struct design design;
    assert_ok(
        design_benchmark(&pool, &cohort, &cohort.sex, &(struct trial_rules){0}, size, 1, &design));
    assert_int_equal(design.count, 4 * 4);
    assert_int_equal(design.targets, 4 * 2);
}

TEST(a_lineup_keeps_a_recording_on_one_side)
{
    struct design design, crowd;
    struct trial_rules rules = {0};
    assert_ok(design_lineup(&pool, &cohort, &rules, MAX_PAIRS, 1, &design, &crowd));
    assert_false(design.sampled || crowd.count > 0);
    assert_int_equal(design.targets, 1 + 2 + 2 + 3 + 3 + 4);
    assert_int_equal(design.count, design.targets * SPEAKERS);
    rules.exclude_recording = true;
    assert_ok(design_lineup(&pool, &cohort, &rules, MAX_PAIRS, 1, &design, &crowd));
    assert_int_equal(design.targets, 0 + 1 + 2 + 3 + 2 + 3);

    assert_ok(design_lineup(&pool, &cohort, &rules, 50, 1, &design, &crowd));
    assert_true(design.sampled && design.count == 0 && crowd.count == 0); /* too small a sample */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_speaker_counts_equally),
        cmocka_unit_test(each_accent_counts_equally_and_needs_two_speakers),
        cmocka_unit_test(rules_take_pairs_away),
        cmocka_unit_test(a_sample_never_repeats_a_pair_and_can_reach_them_all),
        cmocka_unit_test(a_benchmark_shrinks_to_what_the_corpus_has),
        cmocka_unit_test(a_lineup_keeps_a_recording_on_one_side),
    };
    return cmocka_run_group_tests(tests, make_cohort, free_cohort);
}
