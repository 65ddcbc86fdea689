/* Frames before and after a sequence, for a convolution that keeps its length. */
#ifndef NN_LAYERS_PADDING_H
#define NN_LAYERS_PADDING_H

#include "nn/layers/linear.h"

/* REFLECTED mirrors about the first and last frame, and needs more frames than it adds. */
enum padding { ZEROS, REFLECTED };

/* A new dense matrix: epilogue(x), with `margin` more rows at each end. */
struct matrix pad(struct pass *pass, struct matrix x, struct epilogue epilogue, size_t margin,
                  enum padding padding);

#endif
