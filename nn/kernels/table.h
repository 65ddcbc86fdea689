/* All the kernels, for the vector header that was included first. */
#ifndef NN_KERNELS_TABLE_H
#define NN_KERNELS_TABLE_H

#include "nn/kernels/gradients.h"
#include "nn/kernels/multiply.h"
#include "nn/kernels/quantise.h"
#include "nn/kernels/reduce.h"
#include "nn/kernels/transpose.h"

#define KERNEL_TABLE(isa)                                                                          \
    {                                                                                              \
        isa, {TILE_ROWS, TILE_ROWS_INT16, TILE_ROWS_INT8}, multiply, finish, rescale, add, rotate, \
            quantise, quantise_shares, quantise_columns, standardise, softmax_row,                 \
            softmax_columns, sum_columns, transpose, correlate_columns, propagate,                 \
            through_function, through_attention, adam, spin                                        \
    }

#endif
