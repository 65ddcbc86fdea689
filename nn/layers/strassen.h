/* A large fp32 linear layer in seven eighths of the multiplications (Strassen 1969). */
#ifndef NN_LAYERS_STRASSEN_H
#define NN_LAYERS_STRASSEN_H

#include "nn/layers/pass.h"

/* Whether it pays. This decides bits, so it may look at nothing but the shape. */
bool suits_strassen(size_t rows, size_t inputs, size_t outputs);

/* y = epilogue(x W'), with W in the panels of struct product. Each half of the inputs is whole
 * chunks, and each half of the outputs whole panels. y is not x. */
void strassen(struct pass *pass, const float *panels, struct matrix x, struct epilogue epilogue,
              struct matrix y);

#endif
