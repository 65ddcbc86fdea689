/* A convolution of three taps and stride 2, as in the stem, with five products for every two
 * outputs where there would be six. */
#ifndef NN_LAYERS_POLYPHASE_H
#define NN_LAYERS_POLYPHASE_H

#include "nn/layers/pass.h"

/* By its shape alone, so that a recording gives the same bits whole and in blocks, provided that
 * each block starts at an even output. */
bool suits_polyphase(vl_precision precision, size_t inputs, size_t outputs);

/* y = epilogue(conv(x)), for panels in the order of struct product. */
void polyphase(struct pass *pass, vl_precision precision, const void *panels, struct matrix x,
               struct epilogue epilogue, struct matrix y);

#endif
