/* The largest errors of our elementary functions over every finite float in their domains, against
 * the C library in double. It takes a few minutes. */
#include "base/parallel.h"
#include "nn/kernels/kernels.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 1 << 12, BLOCKS = 1 << 20 };

static double gelu(double x)
{
    return x * erfc(-x / sqrt(2)) / 2;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

struct survey {
    const char *name;
    enum function function;
    double (*exact)(double);
    float least, most;
    struct errors {
        _Alignas(64) double absolute;
        double of_input; /* over |x| */
        double ulps;     /* where the exact value is at least 2^-59 */
    } errors[MAX_THREADS];
};

static void raise_to(double *largest, double error)
{
    *largest = error <= *largest ? *largest : error; /* a NaN gets through */
}

static void survey_block(void *argument, size_t index, int thread)
{
    struct survey *survey = argument;
    float x[BLOCK], y[BLOCK];
    size_t count = 0;
    for (uint32_t i = 0; i < BLOCK; i++) {
        uint32_t bits = (uint32_t)index * BLOCK + i;
        memcpy(&x[count], &bits, sizeof bits);
        count += x[count] >= survey->least && x[count] <= survey->most;
    }
    kernels_available(0)->finish((struct matrix){x, 1, count, 0},
                                 &(struct epilogue){.first = survey->function},
                                 (struct matrix){y, 1, count, 0});

    struct errors errors = survey->errors[thread];
    for (size_t i = 0; i < count; i++) {
        double exact = survey->exact(x[i]), error = fabs(y[i] - exact);
        float binade = (float)exact;
        uint32_t bits;
        memcpy(&bits, &binade, sizeof bits);
        bits &= 0x7f800000;
        memcpy(&binade, &bits, sizeof bits);
        raise_to(&errors.absolute, error);
        if (fabsf(x[i]) >= 0x1p-60F)
            raise_to(&errors.of_input, error / fabsf(x[i]));
        if (binade >= 0x1p-59F)
            raise_to(&errors.ulps, error / binade / FLT_EPSILON);
    }
    survey->errors[thread] = errors;
}

int main(void)
{
    static struct survey surveys[] = {
        {"exp", EXP, exp, -FLT_MAX, .most = 0},
        {"log", LOG, log, FLT_MIN, .most = FLT_MAX},
        {"tanh", TANH, tanh, -FLT_MAX, .most = FLT_MAX},
        {"sigmoid", SIGMOID, sigmoid, -FLT_MAX, .most = FLT_MAX},
        {"gelu", GELU, gelu, -FLT_MAX, .most = FLT_MAX},
    };
    printf("%-8s %10s %10s %10s\n", "", "absolute", "over |x|", "ULP");
    for (struct survey *survey = surveys; survey < surveys + COUNT_OF(surveys); survey++) {
        parallel_sweep(thread_count(0), BLOCKS, survey_block, survey);
        struct errors *all = survey->errors;
        for (int thread = 1; thread < MAX_THREADS; thread++) {
            raise_to(&all->absolute, all[thread].absolute);
            raise_to(&all->of_input, all[thread].of_input);
            raise_to(&all->ulps, all[thread].ulps);
        }
        printf("%-8s %10.3g %10.3g %10.3g\n", survey->name, all->absolute, all->of_input,
               all->ulps);
        fflush(stdout);
    }
    return 0;
}
