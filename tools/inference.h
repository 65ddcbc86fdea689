/* The course of a command that runs one model over its operands. */
#ifndef TOOLS_INFERENCE_H
#define TOOLS_INFERENCE_H

#include "base/file.h"
#include "tools/batch.h"

enum product { PRODUCT_EMBEDDING, PRODUCT_LABEL, PRODUCT_TRANSCRIPT };

struct inference {
    /* From the flags. */
    const char *model_name;
    const char *output_path; /* NULL or "-" for standard output */
    struct batch batch;

    enum product product;
    vl_model *model;
    struct corpus corpus;
    FILE *stream;   /* inside inference_print */
    size_t results; /* how many the sink has had */
};

#define INPUT_HELP                                                                                 \
    "An INPUT is an audio file, a folder, a Kaldi folder, a manifest (CSV or TSV), or - for\n"     \
    "audio on standard input."

/* clang-format off */
#define INFERENCE_FLAGS(inference)                                                                 \
    {"model", 'm', "MODEL", "a name from `voxleak models`, or a converted file",                   \
     .text = &(inference).model_name},                                                             \
    MODEL_FLAGS((inference).batch), CORPUS_FLAGS((inference).batch)
/* clang-format on */

/* Opens the model, which must give the product. */
vl_status inference_open(const struct call *call, enum product product,
                         struct inference *inference);

/* Reads the operands as the corpus. */
vl_status inference_read(struct inference *inference);

/* Hands each result to `sink`, which may be NULL, and then reviews the problems. */
vl_status inference_run(struct inference *inference, result_sink *sink, void *user);

/* The same, with the inference as the sink's user and its stream open. Under --json, the sink
 * calls inference_print_item and the output is one array. */
vl_status inference_print(struct inference *inference, result_sink *sink);

/* Releases the item. NULL is taken as a lack of memory. */
vl_status inference_print_item(const struct inference *inference, json_t *item);

enum exit_code inference_close(struct inference *inference, vl_status status);

#endif
