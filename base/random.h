/* Random draws as a function of (seed, index), so that none depends on threads or order.
 * Not for secrets. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64's output number `index`. It also serves as the seed of a sub-stream. */
static inline uint64_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* Uniform in [0, 1). */
static inline double random_unit(uint64_t seed, uint64_t index)
{
    return (double)(random_bits(seed, index) >> 11) * 0x1p-53;
}

/* Uniform in [0, bound), for a bound far below 2^64. */
static inline uint64_t random_below(uint64_t seed, uint64_t index, uint64_t bound)
{
    return random_bits(seed, index) % bound;
}

#endif
