#include "tests/unit/fixtures.h"
#include "tests/unit/unit.h"

#include "base/elementary.h"
#include "nn/audio/speech.h"

#include <fcntl.h>
#include <fftw3.h>
#include <sndfile.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct pool pool;

/* Whatever FFTW plans, it remembers as wisdom. */
static bool has_planned(void)
{
    char *wisdom = fftw_export_wisdom_to_string();
    bool planned = strstr(wisdom, "(fftw_");
    free(wisdom);
    return planned;
}

TEST(fftw_plans_when_a_model_opens_and_not_when_it_runs)
{
    static float samples[4000] = {1};
    vl_model *model;
    vl_context *context;
    assert_false(has_planned());
    assert_ok(vl_model_open("fbank-stats", VL_FP32, &model));
    assert_true(has_planned());
    fftw_forget_wisdom();
    assert_ok(vl_context_create(model, 1, &context));
    assert_ok(vl_run(context, samples, COUNT_OF(samples), 16000));
    assert_false(has_planned());
    vl_context_destroy(context);
    vl_model_close(model);
}

/* Takes `length` samples at every `step`, from the back, and returns how many the whole has. */
static size_t compare_segments(const char *path, size_t length, size_t step)
{
    struct audio whole, part;
    assert_ok(audio_read(path, &whole));
    size_t count = whole.count;
    for (size_t back = length; back <= count; back += step) {
        size_t first = count - back;
        struct segment segment = {.start = (double)first / whole.rate,
                                  .end = (double)(first + length) / whole.rate};
        assert_ok(audio_read_segment(path, segment, &part));
        assert_int_equal(part.count, length);
        assert_memory_equal(part.samples, whole.samples + first, length * sizeof(float));
        audio_free(&part);
    }
    audio_free(&whole);
    return count;
}

TEST(a_segment_of_an_mp3_has_the_bits_of_the_whole)
{
    const char *path = fixture_path(&pool, "audio", "variable-rate.mp3");
    assert_int_equal(compare_segments(path, 700, 5300), 128000);
}

/* Adds 20 s of noise to the file, as a stream of its own. */
static void append_stream(const char *path, int format, uint32_t state)
{
    static short noise[160000];
    for (size_t i = 0; i < COUNT_OF(noise); i++) {
        state = state * 1664525 + 1013904223;
        noise[i] = (short)((int)(state >> 19) - 4096);
    }
    SF_INFO info = {.samplerate = 8000, .channels = 1, .format = format};
    SNDFILE *file = sf_open("stream", SFM_WRITE, &info);
    assert_int_equal(sf_write_short(file, noise, COUNT_OF(noise)), COUNT_OF(noise));
    assert_int_equal(sf_close(file), 0);
    struct bytes stream = read_bytes(&pool, "stream");
    FILE *joined = fopen(path, "abe");
    fwrite(stream.data, 1, stream.size, joined);
    assert_int_equal(fclose(joined), 0);
}

TEST(a_segment_of_a_codec_that_cannot_seek_has_the_bits_of_the_whole)
{
    const int codecs[] = {SF_FORMAT_GSM610, SF_FORMAT_G721_32, SF_FORMAT_NMS_ADPCM_16};
    for (uint32_t i = 0; i < COUNT_OF(codecs); i++) {
        unlink("call.wav");
        for (uint32_t stream = 0; stream < 2; stream++) {
            append_stream("call.wav", SF_FORMAT_WAV | codecs[i], stream);
            assert_true(compare_segments("call.wav", 30000, 23001) >= 160000 * (stream + 1));
        }
    }
}

static void assert_member(int64_t offset, const char *path)
{
    struct audio member, alone;
    assert_ok(audio_read_segment("all.ark", (struct segment){.offset = offset}, &member));
    assert_ok(audio_read(path, &alone));
    assert_int_equal(member.count, alone.count);
    assert_memory_equal(member.samples, alone.samples, alone.count * sizeof(float));
    audio_free(&member);
    audio_free(&alone);
}

TEST(a_recording_is_read_from_inside_an_archive)
{
    const char *wav_path = fixture_path(&pool, "audio", "short.wav");
    const char *flac_path = fixture_path(&pool, "audio", "stereo-44100.flac");
    struct bytes wav = read_bytes(&pool, wav_path), flac = read_bytes(&pool, flac_path);
    FILE *archive = fopen("all.ark", "wbe");
    fputs("a ", archive);
    fwrite(wav.data, 1, wav.size, archive);
    fputs("b AUDIO\3", archive);
    fwrite(&flac.size, 1, 3, archive);
    fwrite(flac.data, 1, flac.size, archive);
    fputs("c ", archive);
    long last = ftell(archive);
    fwrite(wav.data, 1, wav.size - 2, archive);
    assert_int_equal(fclose(archive), 0);

    assert_member(2, wav_path);
    assert_member(4 + (int64_t)wav.size, flac_path);
    struct audio audio;
    assert_fails(audio_read_segment("all.ark", (struct segment){.offset = last}, &audio),
                 VL_ERROR_FORMAT, "runs past its end");
    assert_fails(audio_read_segment("all.ark", (struct segment){.offset = 5}, &audio),
                 VL_ERROR_FORMAT, "no audio begins at byte 5");
}

TEST(a_fault_of_the_machine_is_not_one_of_the_file)
{
    const char *path = fixture_path(&pool, "audio", "low.wav");
    struct audio audio;
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    vl_status status = audio_read(path, &audio);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_fails(status, VL_ERROR_SYSTEM, "Too many open files");

    int unreadable = open("written.wav", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(write(unreadable, "RIFF", 4), 4);
    assert_fails(audio_read_descriptor(unreadable, "it", (struct segment){0}, &audio),
                 VL_ERROR_SYSTEM, "it: cannot read: Bad file descriptor");
    close(unreadable);
    assert_fails(audio_read("missing.wav", &audio), VL_ERROR_FILE, "missing.wav: cannot open");
}

enum { LINE_SECONDS = 20 };

/* Hiss, a loud hum and an offset. */
static struct audio noisy_line(int rate)
{
    size_t count = LINE_SECONDS * (size_t)rate;
    struct audio line = {.samples = POOL_NEW(&pool, float, count), .count = count, .rate = rate};
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        line.samples[i] =
            (float)(0.004 * state / 0x1p32 + 0.01 * sin(2 * PI * 50 * (double)i / rate));
    }
    return line;
}

/* A tone that swells and fades `beats` times a second, as syllables do, or is steady at 0. */
static void add_tone(struct audio line, double start, double end, double level, double beats)
{
    for (size_t i = (size_t)(start * line.rate); i < (size_t)(end * line.rate); i++) {
        double time = (double)i / line.rate - start;
        line.samples[i] += (float)(level * cos(PI * beats * time) * sin(2 * PI * 700 * time));
    }
}

static double seconds_kept(struct audio line)
{
    size_t count;
    assert_ok(count_speech(&line, &count));
    assert_ok(drop_pauses(&line));
    assert_int_equal(line.count, count);
    return (double)count / line.rate;
}

TEST(long_pauses_go_with_their_noises_and_short_ones_stay)
{
    const int rates[] = {8000, 22050, 48000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct audio line = noisy_line(rates[i]);
        add_tone(line, 0, 2.5, 0.3, 0);   /* a dialling tone */
        add_tone(line, 4, 4.005, 0.9, 0); /* a click */
        add_tone(line, 6, 7, 0.5, 4);     /* speech, with a short pause */
        add_tone(line, 7.8, 9, 0.5, 4);
        add_tone(line, 11, 13, 0.008, 4); /* crosstalk, 36 dB down */
        add_tone(line, 15, 16, 0.05, 4);  /* quiet speech, 20 dB down */
        /* 3 s and 1 s, with four edges of 0.2 s; smoothing may add 30 ms to each. */
        assert_near(seconds_kept(line), 4.86, 0.06);
    }
}

TEST(audio_without_speech_is_kept_whole)
{
    struct audio line = noisy_line(8000);
    assert_near(seconds_kept(line), LINE_SECONDS, 0);
    line.count = 3;
    assert_near(seconds_kept(line), 3.0 / 8000, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fftw_plans_when_a_model_opens_and_not_when_it_runs),
        cmocka_unit_test(a_segment_of_an_mp3_has_the_bits_of_the_whole),
        cmocka_unit_test(a_segment_of_a_codec_that_cannot_seek_has_the_bits_of_the_whole),
        cmocka_unit_test(a_recording_is_read_from_inside_an_archive),
        cmocka_unit_test(a_fault_of_the_machine_is_not_one_of_the_file),
        cmocka_unit_test(long_pauses_go_with_their_noises_and_short_ones_stay),
        cmocka_unit_test(audio_without_speech_is_kept_whole),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failed;
}
