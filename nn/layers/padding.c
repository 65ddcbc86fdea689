#include "nn/layers/padding.h"

#include <string.h>

struct matrix pad(struct pass *pass, struct matrix x, struct epilogue epilogue, size_t margin,
                  enum padding padding)
{
    struct matrix padded = new_dense_matrix(pass, x.rows + 2 * margin, x.columns);
    elementwise(pass, x, epilogue, slice_rows(padded, margin, x.rows));

    size_t first = margin, last = margin + x.rows - 1, size = x.columns * sizeof(float);
    for (size_t i = 1; i <= margin && !pass->is_rehearsal; i++) {
        if (padding == REFLECTED) {
            memcpy(row_of(padded, first - i), row_of(padded, first + i), size);
            memcpy(row_of(padded, last + i), row_of(padded, last - i), size);
        } else {
            memset(row_of(padded, first - i), 0, size);
            memset(row_of(padded, last + i), 0, size);
        }
    }
    return padded;
}
