/* The files of torch.save, in zip and legacy form. Nothing in them is executed. */
#ifndef WEIGHTS_CHECKPOINT_H
#define WEIGHTS_CHECKPOINT_H

#include "weights/archive.h"
#include "weights/tensors.h"

/* Gives the tensors of the state dictionary, which may be nested under a key such as "state_dict".
 * They point into `bytes` or `pool`, and the set lives in `pool`. */
vl_status checkpoint_parse(const uint8_t *bytes, size_t size, struct pool *pool,
                           struct tensor_set *set);

/* The pickle of a zip that is itself a checkpoint; NULL for any other zip. */
const struct archive_entry *checkpoint_pickle(const struct archive *archive);

#endif
