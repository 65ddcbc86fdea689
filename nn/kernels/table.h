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
        isa, multiply, finish, rescale, add, rotate, quantise, standardise, softmax_row,           \
            softmax_columns, sum_columns, transpose, correlate_columns, propagate,                 \
            through_function, through_attention, adam, spin                                        \
    }

#endif
