/* voxleak: speaker, accent and speech recognition models on the CPU.
 *
 * Open a model once, make a context for each thread that uses it, run audio through the context
 * and read the results from it (checks left out):
 *
 *     vl_model_open("ecapa-voxceleb", VL_FP32, &model);
 *     vl_context_create(model, 0, &context);
 *     vl_run_file(context, "speech.flac");
 *     const float *embedding = vl_embedding(context);
 *
 * The library never prints and never exits. A function that can fail returns a vl_status, and
 * vl_last_error() then says what went wrong. Pointers must not be NULL unless a comment allows it.
 * The same samples, model and precision give the same bits on every CPU and thread count, given
 * the default floating-point modes and, for the filterbank models, one build of FFTW. */
#ifndef VOXLEAK_H
#define VOXLEAK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define VL_API __attribute__((visibility("default")))
#else
#define VL_API
#endif

#define VL_VERSION "0.1.0"
#define VL_VERSION_MAJOR 0
#define VL_VERSION_MINOR 1

/* Later versions may add values: treat anything but VL_OK as a failure. */
typedef enum vl_status {
    VL_OK = 0,
    VL_ERROR_ARGUMENT = 1, /* the call itself is wrong */
    VL_ERROR_FILE = 2,     /* a file is missing, or cannot be read or written */
    VL_ERROR_FORMAT = 3,   /* a file's content is damaged or of another kind */
    VL_ERROR_AUDIO = 4,    /* the audio is silent, too short or not finite */
    VL_ERROR_LIMIT = 5,    /* the input is past a documented limit */
    VL_ERROR_MEMORY = 6,
    VL_ERROR_SYSTEM = 7, /* the machine failed, not the input: an I/O error, a full disk */
    VL_ERROR_STOPPED = 8 /* by vl_context_stop */
} vl_status;

/* The arithmetic of the large matrix products. Everything else is always float. */
typedef enum vl_precision { VL_FP32 = 0, VL_INT16 = 1, VL_INT8 = 2 } vl_precision;

/* The version of the library that is running; VL_VERSION is that of this header. */
VL_API const char *vl_version(void);

/* The message of this thread's latest failure, or "". Valid until its next call of ours. */
VL_API const char *vl_last_error(void);

/* ---- Models: read-only once open, so any number of threads may share one ---- */

typedef struct vl_model vl_model;

/* `name` is a catalogue name such as "e-vpc" (fetched beforehand with `voxleak pull`), the path
 * of a converted file, "fbank-stats", a pulled "OWNER/REPOSITORY", or "MODEL:N" for the statistics
 * of an encoder's hidden state N. A Whisper's may end in ":language=de" or ":beams=5", or both.
 * Names are looked up under VOXLEAK_HOME, else XDG_DATA_HOME.
 *
 * The file is mapped: while it is open, replace it only by renaming. The first use of an integer
 * precision stores quantised weights beside the catalogue's models, or failing that keeps them in
 * memory. A file that is new or has changed is first read through and checked against its hash.
 * That is noted beside the catalogue's models, or failing that under TMPDIR, and not repeated.
 * Any thread may call this at any time. On failure *model is NULL. */
VL_API vl_status vl_model_open(const char *name, vl_precision precision, vl_model **model);

/* Destroy the model's contexts first. NULL is allowed. */
VL_API void vl_model_close(vl_model *model);

/* The number of values in an embedding; 0 for a model that gives none. */
VL_API size_t vl_model_embedding_size(const vl_model *model);

/* The number of classes; 0 for a model that does not classify. */
VL_API size_t vl_model_label_count(const vl_model *model);

/* The name of a class, owned by the model; NULL past the last one. */
VL_API const char *vl_model_label(const vl_model *model, size_t index);

/* Non-zero for a speech recogniser. */
VL_API int vl_model_transcribes(const vl_model *model);

/* ---- Contexts: scratch memory and results, for one thread at a time ---- */

typedef struct vl_context vl_context;

/* Each run is spread over `threads` threads, at most 1024; 0 takes one for each core, within any
 * CPU quota. On failure *context is NULL. */
VL_API vl_status vl_context_create(const vl_model *model, int threads, vl_context **context);

/* NULL is allowed. */
VL_API void vl_context_destroy(vl_context *context);

/* Chooses the kernels: "portable", "avx2", "avxvnni", "avx512", "avx512vnni", "zen4", "neon" or
 * "dotprod". NULL, the default, takes the fastest; a set that the CPU lacks is VL_ERROR_ARGUMENT.
 * Results do not depend on it. */
VL_API vl_status vl_context_set_isa(vl_context *context, const char *isa);

/* Uses only the first `seconds` of each recording; INFINITY uses all of it. The default, which 0
 * restores, is what the model's authors do: 20 s for "w-nt", and no cut for the others. */
VL_API vl_status vl_context_set_max_seconds(vl_context *context, double seconds);

/* Which channel of a file vl_run_file takes, from 1. The default, 0, is their average.
 * VL_CHANNELS_ALIKE is that too, but with VL_ERROR_AUDIO if they hold different sounds or cancel.
 */
VL_API vl_status vl_context_set_channel(vl_context *context, int channel);
enum { VL_CHANNELS_ALIKE = -1 };

/* Soon ends a run that is under way, and every later one, with VL_ERROR_STOPPED. Unlike the other
 * calls on a context, this may come from any thread, or from a signal handler. */
VL_API void vl_context_stop(vl_context *context);

/* Receives an intermediate tensor under its module name in PyTorch. Row r starts at
 * values + r * stride. Nothing passed is valid after the call. */
typedef void vl_observer(void *user, const char *name, const float *values, size_t rows,
                         size_t columns, size_t stride);

/* Has later runs call `observer` on the running thread, in order of computation. Observing
 * changes no bit of a result. NULL stops it. */
VL_API void vl_context_observe(vl_context *context, vl_observer *observer, void *user);

/* ---- Running ---- */

/* Runs the model on `count` mono samples, nominally within [-1, 1], at `rate` Hz, resampling
 * them as needed. It takes 1 to 768 kHz, and from 0.05 s (less for some models) to one hour. A cut
 * by max_seconds is not a failure. The samples are not kept. */
VL_API vl_status vl_run(vl_context *context, const float *samples, size_t count, int rate);

/* The same on a WAV, FLAC, MP3, Ogg or NIST SPHERE file. For M4A, WebM,
 * video and the like, it runs the ffmpeg program on the PATH and waits for it to end. */
VL_API vl_status vl_run_file(vl_context *context, const char *path);

/* The results of the latest run, owned by the context and valid until its next run. Each is NULL
 * if the run failed or the model does not give it. Probabilities are in label order and sum to 1.
 */
VL_API const float *vl_embedding(const vl_context *context);     /* vl_model_embedding_size() */
VL_API const float *vl_probabilities(const vl_context *context); /* vl_model_label_count() */
VL_API const char *vl_transcript(const vl_context *context);     /* UTF-8 */

/* ---- Verification ---- */

/* The score of two embeddings, from -1 to 1 (alike); NaN if either is all zero. */
VL_API double vl_cosine(const float *a, const float *b, size_t size);

typedef enum vl_metric {
    VL_EER = 0,       /* equal error rate, interpolated, as a fraction */
    VL_EER_ROCCH = 1, /* the same on the ROC's convex hull */
    VL_MIN_DCF = 2,   /* least detection cost, 0 to 0.05: target prior 0.05, unit costs */
    VL_CLLR = 3,      /* in bits, reading scores as natural-log likelihood ratios */
    VL_MIN_CLLR = 4   /* in bits, after the best monotonic calibration */
} vl_metric;

/* Measures how well same-speaker scores (targets) stand above the others. Both sets must be
 * finite and not empty. */
VL_API vl_status vl_measure(vl_metric metric, const double *targets, size_t target_count,
                            const double *nontargets, size_t nontarget_count, double *value);

#ifdef __cplusplus
}
#endif

#endif
