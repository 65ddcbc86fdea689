/* The front end and the layers that have a rule of their own, against figures from upstream. */
#include "base/elementary.h"
#include "nn/audio/fbank.h"
#include "nn/audio/resample.h"
#include "nn/layers/attention.h"
#include "tests/unit/unit.h"

#include <stdatomic.h>

static struct pass pass = {.kernels = &portable_kernels, .threads = 2};

struct call {
    const void *layer;
    struct matrix input, output;
};

static void call_log_mel(struct pass *running, void *argument)
{
    struct call *call = argument;
    call->output = log_mel(running, call->layer, call->input);
}

/* The figures are SpeechBrain's. */
TEST(filterbank_of_a_tone_and_a_sweep)
{
    static struct fbank fbank;
    static float samples[16000];
    fbank_init(&fbank, 80);
    assert_true(fbank.filters[0].first == 1 && fbank.filters[0].count == 1);
    assert_near(fbank.filters[0].weights[0], 0.191687, 1e-6);

    for (int n = 0; n < 16000; n++) {
        double s = n / 16000.0;
        samples[n] =
            (float)(0.5 * sin(2 * PI * 440 * s) + 0.25 * sin(2 * PI * (100 * s + 3500 * s * s)));
    }
    struct call call = {&fbank, .input = {samples, 16000, 1, 1}};
    assert_ok(pass_run(&pass, call_log_mel, &call));
    assert_int_equal(call.output.rows, 101);
    const struct {
        size_t frame, band;
        double decibels;
    } cells[] = {{0, 0, 12.962},   {0, 40, -10.621},  {50, 15, 33.147},
                 {50, 58, 25.442}, {50, 79, -45.054}, {100, 76, 24.426}};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_near(row_of(call.output, cells[i].frame)[cells[i].band], cells[i].decibels, 0.01);
}

static void call_position_biases(struct pass *running, void *argument)
{
    struct call *call = argument;
    call->output = position_biases(running, call->layer, 1, 1000);
}

/* The figures are transformers'; 713 is the distance closest to a bucket's edge. */
TEST(wavlm_buckets)
{
    float numbers[320];
    for (int i = 0; i < 320; i++)
        numbers[i] = (float)i;
    struct call call = {.layer = &(struct relative_positions){320, 800, numbers}};
    assert_ok(pass_run(&pass, call_position_biases, &call));
    const float *centre = call.output.data + 999;
    const int buckets[][2] = {{1, 1},     {79, 79},   {80, 80},   {82, 80},   {83, 81},
                              {100, 87},  {160, 104}, {200, 111}, {400, 135}, {713, 155},
                              {714, 156}, {777, 158}, {778, 159}, {999, 159}};
    assert_int_equal(*centre, 0);
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        assert_int_equal(centre[-buckets[i][0]], buckets[i][1]);
        assert_int_equal(centre[buckets[i][0]], buckets[i][1] + 160);
    }
}

TEST(resampling_keeps_a_tone_at_any_rate)
{
    static float tone[48001];
    const int rates[] = {8000, 11025, 44100, 48001};
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++) {
        struct audio from = {
            .samples = tone, .count = (size_t)rates[i / 2] / 4 + 1, .rate = rates[i / 2]};
        struct audio to;
        for (size_t n = 0; n < from.count; n++)
            tone[n] = (float)sin(2 * PI * 440 * (double)n / from.rate);
        assert_ok((i % 2 ? resample_sinc : resample_soxr)(from, 16000, &to));
        assert_int_equal(to.count, (size_t)ceil((double)from.count * 16000 / from.rate));
        for (size_t n = 500; n < 3500; n++) /* the short sinc filter ripples by 0.1% */
            assert_near(to.samples[n], sin(2 * PI * 440 * (double)n / 16000), i % 2 ? 2e-3 : 1e-5);
        audio_free(&to);
    }
}

static void count_visit(void *visits, size_t index, int thread)
{
    (void)thread;
    ((atomic_int *)visits)[index]++;
}

TEST(a_sweep_runs_each_task_once)
{
    const int threads[] = {1, 2, 3, 70};
    for (size_t i = 0; i < 2 * COUNT_OF(threads); i++) {
        atomic_int visits[102] = {0};
        size_t count = i % 2 ? 101 : 2;
        parallel_sweep(threads[i / 2], count, count_visit, visits);
        for (size_t index = 0; index < COUNT_OF(visits); index++)
            assert_int_equal(visits[index], index < count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filterbank_of_a_tone_and_a_sweep),
        cmocka_unit_test(wavlm_buckets),
        cmocka_unit_test(resampling_keeps_a_tone_at_any_rate),
        cmocka_unit_test(a_sweep_runs_each_task_once),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pass_free(&pass);
    return failures;
}
