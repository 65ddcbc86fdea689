#include "base/elementary.h"

#include <math.h>

/* ln 2 in two parts; the first has 32 bits, so its product with an exponent is exact. */
static const double LN_2_HIGH = 0x1.62e42feep-1, LN_2_LOW = 0x1.a39ef35793c76p-33;

double fixed_exp(double x)
{
    if (!(x < 710))
        return x + INFINITY;
    if (x < -746)
        return 0;
    double exponent = rint(x / LN_2);
    double r = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
    double sum = 1;
    for (int n = 14; n >= 1; n--)
        sum = 1 + sum * (r / n);
    return ldexp(sum, (int)exponent);
}

double fixed_log(double x)
{
    if (!(x > 0 && x < INFINITY))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int exponent;
    double m = frexp(x, &exponent);
    if (m < 0.70710678118654752) {
        m *= 2;
        exponent--;
    }
    /* log m = 2 atanh s */
    double s = (m - 1) / (m + 1), sum = 0;
    for (int n = 23; n >= 3; n -= 2)
        sum = (sum + 1.0 / n) * (s * s);
    return exponent * LN_2_HIGH + (2 * s + (2 * s * sum + exponent * LN_2_LOW));
}

/* sin(pi x + quarter_turns * pi/2), by Taylor's series around the nearest quarter turn. */
static double turned_sine(double x, int quarter_turns)
{
    if (!isfinite(x))
        return NAN;
    x = fmod(x, 2);
    double nearest = rint(2 * x);
    double angle = PI * (x - nearest / 2);
    int quadrant = ((int)nearest + quarter_turns + 4) % 4;
    int is_cosine = quadrant % 2;
    double sum = 1;
    for (int n = 19 - is_cosine; n >= 2; n -= 2)
        sum = 1 - sum * (angle * angle / (n * (n - 1)));
    double value = is_cosine ? sum : angle * sum;
    return quadrant < 2 ? value : -value;
}

double fixed_sinpi(double x)
{
    return turned_sine(x, 0);
}

double fixed_cospi(double x)
{
    return turned_sine(x, 1);
}
