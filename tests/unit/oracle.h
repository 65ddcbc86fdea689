/* The fixtures that tests/reference/metrics.py writes. */
#ifndef TESTS_UNIT_ORACLE_H
#define TESTS_UNIT_ORACLE_H

#include "tests/unit/unit.h"

#include "base/file.h"

#include <jansson.h>
#include <stdlib.h>

static inline json_t *oracle_cases(const char *name)
{
    char path[PATH_MAX];
    assert_ok(path_printf(path, "%s/metrics/%s.json", getenv("FIXTURES"), name));
    json_t *cases = json_load_file(path, 0, NULL);
    assert_true(json_array_size(cases) > 0);
    return cases;
}

static inline double oracle_number(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static inline double oracle_item(const json_t *object, const char *key, size_t index)
{
    assert_true(index < json_array_size(json_object_get(object, key)));
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

#endif
