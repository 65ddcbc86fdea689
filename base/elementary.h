/* Elementary functions in double, built from + - * / alone. The C library's differ in the last
 * bit between CPUs and versions; these do not. Each is within a few units in the last place. */
#ifndef BASE_ELEMENTARY_H
#define BASE_ELEMENTARY_H

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942
#define LN_10 2.30258509299404568402

double fixed_exp(double x);
double fixed_log(double x);

/* sin(pi x) and cos(pi x) */
double fixed_sinpi(double x);
double fixed_cospi(double x);

#endif
