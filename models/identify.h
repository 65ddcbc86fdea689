/* Telling what a published model is from its own files. */
#ifndef MODELS_IDENTIFY_H
#define MODELS_IDENTIFY_H

#include "models/architecture.h"
#include "weights/published.h"

/* The architecture that runs it, or a failure that names what voxleak lacks. For a preview it
 * judges by the side files alone. `attribute` is the user's word on a classifier, or NULL. */
vl_status identify(const struct published *published, const char *attribute,
                   const struct architecture **architecture);

/* What its labels seem to be values of: one of the attributes of struct model_info. */
const char *guess_attribute(const json_t *settings);

#endif
