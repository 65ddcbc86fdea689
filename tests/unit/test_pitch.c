#include "tests/unit/unit.h"

#include "base/elementary.h"
#include "base/random.h"
#include "base/sizes.h"
#include "metrics/intonation.h"
#include "nn/audio/pitch.h"

#include <stdlib.h>

/* ---- The tracker ---- */

/* Half a second of harmonics, from the `first` up to 3.5 kHz, whose pitch moves in a line. */
static struct audio glide(int rate, double from, double to, int first)
{
    struct audio audio = {
        .samples = calloc(rate / 2, sizeof(float)), .count = rate / 2, .rate = rate};
    for (size_t n = 0; n < audio.count; n++) {
        double t = (double)n / rate, cycles = from * t + (to - from) * t * t, sum = 0;
        for (int k = first; k < first + 6 && k * fmax(from, to) < 3500; k++)
            sum += fixed_sinpi(2 * k * cycles) / k;
        audio.samples[n] = (float)(0.2 * sum);
    }
    return audio;
}

static struct pitch track_and_free(struct audio audio)
{
    struct pitch pitch;
    assert_ok(track_pitch(&audio, &pitch));
    audio_free(&audio);
    return pitch;
}

static void assert_glide(struct audio audio, double from, double to, double share)
{
    struct pitch pitch = track_and_free(audio);
    assert_int_equal(pitch.frames, 47); /* 1 + (500 - 40) / 10 */
    for (size_t t = 0; t < pitch.frames; t++) {
        double expected = from + (to - from) * (20 + 10 * (double)t) / 500;
        assert_near(pitch.hertz[t], expected, share * expected);
    }
    pitch_free(&pitch);
}

TEST(a_steady_pitch_is_found_throughout_the_range)
{
    const double pitches[] = {77, 111, 163, 219, 307, 432, 495};
    for (size_t i = 0; i < COUNT_OF(pitches); i++)
        assert_glide(glide(16000, pitches[i], pitches[i], 1), pitches[i], pitches[i], 0.003);
}

TEST(a_glide_is_followed_at_any_rate_and_without_its_fundamental)
{
    assert_glide(glide(44100, 120, 240, 1), 120, 240, 0.005);
    assert_glide(glide(8000, 150, 100, 3), 150, 100, 0.005);
}

TEST(level_and_offset_do_not_matter)
{
    struct audio audio = glide(16000, 200, 180, 1);
    for (size_t n = 0; n < audio.count; n++)
        audio.samples[n] = 0.001f * (audio.samples[n] + 1);
    assert_glide(audio, 200, 180, 0.005);
}

/* A frame spans 640 samples, and the next starts 160 later. */
TEST(noise_and_a_faint_hum_are_unvoiced)
{
    struct audio audio = glide(16000, 150, 150, 1);
    for (size_t n = 0; n < 2400; n++) {
        audio.samples[n] = (float)random_below(1, n, 1000) / 2000 - 0.25f;
        audio.samples[audio.count - 1 - n] *= 0.01f;
    }
    struct pitch pitch = track_and_free(audio);
    for (size_t t = 0; t < 12; t++) {
        assert_near(pitch.hertz[t], 0, 0);
        assert_near(pitch.hertz[17 + t], 150, 0.5);
        assert_near(pitch.hertz[35 + t], 0, 0);
    }
    pitch_free(&pitch);
}

TEST(silence_has_no_pitch_and_a_scrap_no_frames)
{
    struct audio audio = glide(16000, 0, 0, 1);
    struct pitch pitch;
    assert_ok(track_pitch(&audio, &pitch));
    for (size_t t = 0; t < pitch.frames; t++)
        assert_near(pitch.hertz[t], 0, 0);
    pitch_free(&pitch);
    audio.count = 630;
    assert_int_equal(track_and_free(audio).frames, 0);
}

/* The sum is exact, so it moves with any frame's last bit. */
TEST(the_bits_are_the_same_on_every_cpu)
{
    struct pitch pitch = track_and_free(glide(16000, 120, 240, 1));
    double sum = 0;
    for (size_t t = 0; t < pitch.frames; t++)
        sum += pitch.hertz[t];
    pitch_free(&pitch);
    assert_near(sum, 8459.7468795776367, 0);
}

/* ---- The comparison ---- */

enum { FRAMES = 48, VOICED = 24 };

struct track {
    float hertz[FRAMES];
};

/* Four pitches in turn for `count` frames from `start`, and unvoiced elsewhere. */
static struct track tune(size_t start, size_t count, float a, float b, float c, float d)
{
    struct track track = {0};
    for (size_t t = 0; t < count; t++)
        track.hertz[start + t] = (float[]){a, b, c, d}[t % 4];
    return track;
}

static struct intonation compare(struct track original, struct track copy)
{
    struct intonation found;
    assert_ok(compare_intonation(original.hertz, FRAMES, copy.hertz, FRAMES, LOWEST_PITCH, &found));
    return found;
}

static struct intonation against_rising(struct track copy)
{
    return compare(tune(10, VOICED, 100, 120, 140, 160), copy);
}

/* 1 2 3 4 against 1 3 2 4 gives 4 / 5. With as many zeros, the sums of products about the means
 * are 61,400, 35,800 and 107,800 for every eight frames. */
TEST(both_correlations_are_pearsons_after_any_delay)
{
    for (size_t start = 0; start <= 20; start += 10) {
        struct intonation found = against_rising(tune(start, VOICED, 200, 240, 220, 260));
        assert_int_equal(found.outcome, INTONATION_COMPARED);
        assert_int_equal(found.frames, VOICED);
        assert_near(found.voiced, 0.8, 1e-12);
        assert_near(found.all_frames, 61400 / sqrt(35800.0 * 107800), 1e-12);
    }
}

TEST(only_the_voiced_frames_show_a_tune_turned_over)
{
    assert_near(against_rising(tune(10, VOICED, 200, 240, 280, 320)).voiced, 1, 1e-12);
    struct intonation found = against_rising(tune(10, VOICED, 260, 240, 220, 200));
    assert_near(found.voiced, -1, 1e-12);
    assert_true(found.all_frames > 0.9);
}

TEST(the_shorter_track_is_stretched)
{
    float brief[25], slow[49];
    for (int t = 0; t < 49; t++)
        slow[t] = (float)(100 + 2 * abs(t - 12));
    for (int t = 0; t < 25; t++)
        brief[t] = (float)(200 + 3 * abs(t - 6));
    struct intonation found[2];
    assert_ok(compare_intonation(brief, 25, slow, 49, LOWEST_PITCH, &found[0]));
    assert_ok(compare_intonation(slow, 49, brief, 25, LOWEST_PITCH, &found[1]));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(found[i].frames, 49);
        assert_near(found[i].voiced, 1, 1e-12);
    }
}

static void assert_lost(struct intonation found, enum intonation_outcome outcome)
{
    assert_int_equal(found.outcome, outcome);
    assert_near(found.voiced, 0, 0);
}

/* Each but the empty ones would have a correlation near 1. */
TEST(a_copy_without_voice_or_movement_counts_as_zero)
{
    assert_lost(against_rising((struct track){0}), INTONATION_DEVOICED);
    assert_lost(against_rising(tune(10, 8, 100, 120, 140, 160)), INTONATION_DEVOICED);
    assert_lost(compare(tune(0, FRAMES, 100, 120, 140, 160), tune(0, 11, 100, 120, 140, 160)),
                INTONATION_DEVOICED);
    assert_lost(against_rising(tune(10, VOICED, 200, 201, 202, 203)), INTONATION_FLATTENED);
    struct track original = tune(10, VOICED, 100, 120, 140, 160),
                 monotone = tune(10, VOICED, 150, 150, 150, 150);
    original.hertz[20] = monotone.hertz[20] = 450; /* a fricative, say */
    assert_lost(compare(original, monotone), INTONATION_FLATTENED);
    struct intonation found;
    assert_ok(compare_intonation(original.hertz, FRAMES, NULL, 0, LOWEST_PITCH, &found));
    assert_lost(found, INTONATION_DEVOICED);
    assert_near(found.all_frames, 0, 0);
}

TEST(an_original_without_them_gives_no_figure)
{
    struct track brief = tune(10, 19, 100, 120, 140, 160), flat = tune(0, 30, 99, 99, 99, 99.1f);
    struct intonation found[3] = {compare(brief, brief), compare(flat, flat)};
    assert_ok(compare_intonation(NULL, 0, brief.hertz, FRAMES, LOWEST_PITCH, &found[2]));
    for (int i = 0; i < 3; i++) {
        assert_int_equal(found[i].outcome, i == 1 ? INTONATION_MONOTONE : INTONATION_UNVOICED);
        assert_true(isnan(found[i].voiced) && isnan(found[i].all_frames));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_pitch_is_found_throughout_the_range),
        cmocka_unit_test(a_glide_is_followed_at_any_rate_and_without_its_fundamental),
        cmocka_unit_test(level_and_offset_do_not_matter),
        cmocka_unit_test(noise_and_a_faint_hum_are_unvoiced),
        cmocka_unit_test(silence_has_no_pitch_and_a_scrap_no_frames),
        cmocka_unit_test(the_bits_are_the_same_on_every_cpu),
        cmocka_unit_test(both_correlations_are_pearsons_after_any_delay),
        cmocka_unit_test(only_the_voiced_frames_show_a_tune_turned_over),
        cmocka_unit_test(the_shorter_track_is_stretched),
        cmocka_unit_test(a_copy_without_voice_or_movement_counts_as_zero),
        cmocka_unit_test(an_original_without_them_gives_no_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
