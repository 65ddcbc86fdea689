/* A program of the release's time, which calls every function of its header.
 * usage: client AUDIO. It prints rows of a name and values. */
#include <voxleak.h>

#include <stdio.h>
#include <stdlib.h>

static void check(vl_status status)
{
    if (status != VL_OK) {
        fprintf(stderr, "client: %s\n", vl_last_error());
        exit(1);
    }
}

static void print_values(const char *model, const char *what, const float *values, size_t count)
{
    printf("%s %s\t%zu", model, what, count);
    for (size_t i = 0; i < count; i++)
        printf("\t%.9g", values[i]);
    putchar('\n');
}

static void observe(void *model, const char *name, const float *values, size_t rows, size_t columns,
                    size_t stride)
{
    printf("%s tensor %s\t%zu\t%zu\t%.9g\n", (const char *)model, name, rows, columns,
           values[(rows - 1) * stride]);
}

static void run_file(const char *name, vl_precision precision, const char *path)
{
    vl_model *model;
    vl_context *context;
    check(vl_model_open(name, precision, &model));
    check(vl_context_create(model, 2, &context));
    check(vl_context_set_isa(context, "portable"));
    check(vl_context_set_max_seconds(context, 0.3));
    vl_context_observe(context, observe, (void *)name);
    check(vl_run_file(context, path));
    print_values(name, "vector", vl_embedding(context), vl_model_embedding_size(model));
    print_values(name, "probabilities", vl_probabilities(context), vl_model_label_count(model));
    for (size_t i = 0; vl_model_label(model, i); i++)
        printf("%s label %zu\t%s\n", name, i, vl_model_label(model, i));
    if (vl_model_transcribes(model))
        printf("%s transcript\t%s\n", name, vl_transcript(context));
    vl_context_destroy(context);
    vl_model_close(model);
}

static void run_samples(void)
{
    static float samples[4000];
    vl_model *model;
    vl_context *context;
    printf("no model\t%d\n", vl_model_open("missing", VL_FP32, &model) == VL_ERROR_FILE);
    check(vl_model_open("e-vpc", VL_INT16, &model));
    check(vl_context_create(model, 0, &context));
    printf("no file\t%d\n", vl_run_file(context, "missing.wav") == VL_ERROR_FILE);
    printf("no isa\t%d\n", vl_context_set_isa(context, "abacus") == VL_ERROR_ARGUMENT);
    printf("too short\t%d\n", vl_run(context, samples, 1, 8000) == VL_ERROR_AUDIO);
    for (int i = 0; i < 4000; i++)
        samples[i] = (float)(i * i % 101) / 101 - 0.5F;
    check(vl_run(context, samples, 4000, 8000));
    print_values("samples", "vector", vl_embedding(context), vl_model_embedding_size(model));
    vl_context_destroy(context);
    vl_model_close(model);
}

static void measure(void)
{
    const double targets[] = {2, 1.5, 0.2, -0.1}, nontargets[] = {0.5, -0.5, -1, -2, -3};
    const vl_metric metrics[] = {VL_EER, VL_EER_ROCCH, VL_MIN_DCF, VL_CLLR, VL_MIN_CLLR};
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
        double value;
        check(vl_measure(metrics[i], targets, 4, nontargets, 5, &value));
        printf("metric %zu\t%.9g\n", i, value);
    }
    printf("cosine\t%.9g\n", vl_cosine((const float[]){3, 4}, (const float[]){4, 3}, 2));
}

int main(int argc, char **argv)
{
    if (argc != 2 || !*vl_version())
        return 2;
    run_file("genaid", VL_FP32, argv[1]);
    run_file("asr", VL_INT8, argv[1]);
    run_samples();
    measure();
    return 0;
}
