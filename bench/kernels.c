/* Matrix products of the models' shapes, on one thread, as a share of the peak measured between
 * their runs. Weights are cold, as in a model; the time includes quantising the input.
 * usage: kernels [ISA] */
#include "base/clock.h"
#include "base/random.h"
#include "nn/layers/linear.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WEIGHT_BYTES = 256 << 20, ROUNDS = 31 };

struct shape {
    size_t rows, inputs, outputs;
};

struct trial {
    struct shape shape;
    struct linear layer;
    double seconds;
};

static void run_layer(struct pass *pass, void *argument)
{
    struct trial *trial = argument;
    struct matrix x = new_matrix(pass, trial->shape.rows, trial->shape.inputs);
    struct matrix y = new_matrix(pass, trial->shape.rows, trial->shape.outputs);
    for (size_t i = 0; !pass->is_rehearsal && i < x.rows * x.stride; i++)
        x.data[i] = (float)random_unit(1, i) - 0.5F;
    double start = clock_seconds();
    linear(pass, &trial->layer, x, PLAIN, y);
    trial->seconds = clock_seconds() - start;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static vl_status measure(struct pass *pass, const float *weights, struct shape shape,
                         vl_precision precision)
{
    struct trial trial = {
        shape, {NULL, shape.outputs, shape.inputs, 1, precision, .bias = weights}, 0};
    size_t size = shape.inputs * shape.outputs, copies = WEIGHT_BYTES / sizeof(float) / size;
    double rates[ROUNDS], shares[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        double start = clock_seconds(), spun = pass->kernels->spin(1 << 19);
        double peak = spun / (clock_seconds() - start);
        trial.layer.panels = weights + round % copies * size;
        TRY(pass_run(pass, run_layer, &trial));
        rates[round] = pass->operations / trial.seconds;
        shares[round] = rates[round] / peak;
    }
    qsort(rates, ROUNDS, sizeof *rates, ascending);
    qsort(shares, ROUNDS, sizeof *shares, ascending);
    printf("  %6.1f %4.0f%%", rates[ROUNDS / 2] * 1e-9, 100 * shares[ROUNDS / 2]);
    return VL_OK;
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {{400, 1024, 4096},  {400, 4096, 1024}, {150, 1024, 1024},
                                          {1500, 1024, 3072}, {800, 1536, 1536}, {800, 128, 1536}};
    struct pass pass = {.threads = 1};
    vl_status status = kernels_find(argc > 1 ? argv[1] : NULL, &pass.kernels);
    float *weights = aligned_alloc(64, WEIGHT_BYTES);
    if (!weights)
        status = FAIL_MEMORY();
    if (status == VL_OK) {
        memset(weights, 0x3b, WEIGHT_BYTES); /* a valid weight in every precision */
        printf("%-20s%14s%14s%14s   (GFLOP/s, share of the fp32 peak)\n", pass.kernels->isa, "fp32",
               "int16", "int8");
    }
    for (size_t i = 0; status == VL_OK && i < COUNT_OF(shapes); i++) {
        printf("%4zu x %4zu x %4zu  ", shapes[i].rows, shapes[i].inputs, shapes[i].outputs);
        for (vl_precision precision = VL_FP32; status == VL_OK && precision <= VL_INT8; precision++)
            status = measure(&pass, weights, shapes[i], precision);
        putchar('\n');
    }
    if (status != VL_OK)
        fprintf(stderr, "%s\n", vl_last_error());
    pass_free(&pass);
    free(weights);
    return status != VL_OK;
}
