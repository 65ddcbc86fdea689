/* A copy of an ECAPA model whose weights may be changed, and then saved as a converted file. */
#ifndef MODELS_DRAFT_H
#define MODELS_DRAFT_H

#include "models/network.h"

/* It points into itself, so it must stay where it is. */
struct draft {
    struct network network; /* in fp32, whatever the model's precision */
    const char *architecture;
    struct tensor_set tensors;
    struct binder binder;
    struct pool pool;
};

bool can_be_drafted(const vl_model *model);

/* A classifier's head is left out, as it would not fit the new weights. Close the draft whether or
 * not this succeeds. */
vl_status draft_open(const vl_model *model, struct draft *draft);
void draft_close(struct draft *draft);

/* `sources` holds the hashes of what it was made from. */
vl_status draft_save(const struct draft *draft, const json_t *sources, const char *path);

#endif
