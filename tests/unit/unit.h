/* cmocka, and the assertions that it lacks. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "base/status.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != VL_OK)                                                                       \
            fail_msg("%s", vl_last_error());                                                       \
    } while (0)

/* The call fails with this status, and its message holds `text`. */
#define assert_fails(call, status, text)                                                           \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (!strstr(vl_last_error(), text))                                                        \
            fail_msg("'%s' lacks '%s'", vl_last_error(), text);                                    \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double near_actual = (actual), near_expected = (expected);                                 \
        if (!(fabs(near_actual - near_expected) <= (tolerance)))                                   \
            fail_msg("%s is %.17g, expected %.17g", #actual, near_actual, near_expected);          \
    } while (0)

#endif
