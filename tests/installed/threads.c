/* usage: threads AUDIO MODEL...
 * Four threads that share a model must get the bits that one thread gets. Uses the installed
 * library alone. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <voxleak.h>

enum { THREADS = 4, ROUNDS = 3 };

struct job {
    const vl_model *model;
    const char *audio;
    double seconds;       /* each job hears another length, so that a mix-up shows */
    vl_context *expected; /* run before the threads start */
    pthread_barrier_t *start;
};

static void require(bool holds, const char *message)
{
    if (!holds) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static void check(vl_status status)
{
    require(status == VL_OK, vl_last_error());
}

static vl_context *run(const struct job *job)
{
    vl_context *context;
    check(vl_context_create(job->model, 1, &context));
    check(vl_context_set_max_seconds(context, job->seconds));
    check(vl_run_file(context, job->audio));
    return context;
}

static bool same_floats(const void *a, const void *b, size_t count)
{
    return count == 0 || memcmp(a, b, count * sizeof(float)) == 0;
}

static bool same_results(const vl_model *model, const vl_context *a, const vl_context *b)
{
    return same_floats(vl_embedding(a), vl_embedding(b), vl_model_embedding_size(model)) &&
           same_floats(vl_probabilities(a), vl_probabilities(b), vl_model_label_count(model)) &&
           (!vl_model_transcribes(model) || strcmp(vl_transcript(a), vl_transcript(b)) == 0);
}

static void *repeat(void *argument)
{
    const struct job *job = argument;
    pthread_barrier_wait(job->start);
    for (int round = 0; round < ROUNDS; round++) {
        vl_context *context = run(job);
        require(same_results(job->model, context, job->expected), "a thread got other results");
        require(vl_run_file(context, "missing.wav") == VL_ERROR_FILE, "a missing file was read");
        vl_context_destroy(context);
    }
    return NULL;
}

static void share(const char *name, const char *audio)
{
    vl_model *model;
    check(vl_model_open(name, VL_FP32, &model));
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    struct job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){model, audio, .seconds = 0.3 + 0.1 * i, .start = &start};
        jobs[i].expected = run(&jobs[i]);
    }
    require(!same_results(model, jobs[0].expected, jobs[THREADS - 1].expected),
            "the jobs cannot be told apart");

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, repeat, &jobs[i]) == 0, "no thread");
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        vl_context_destroy(jobs[i].expected);
    }
    pthread_barrier_destroy(&start);
    vl_model_close(model);
}

int main(int argc, char **argv)
{
    require(argc > 2, "usage: threads AUDIO MODEL...");
    for (int i = 2; i < argc; i++)
        share(argv[i], argv[1]);
    return 0;
}
