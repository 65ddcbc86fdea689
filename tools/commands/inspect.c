#include "tools/commands.h"

#include "models/model.h"

#include <stdio.h>

static void print_value(const json_t *value)
{
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
}

static void print_fields(json_t *object, int indent)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        bool is_empty = json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
                        (json_is_object(value) && !json_object_size(value));
        if (is_empty)
            continue;
        if (json_is_object(value)) {
            printf("%*s%s\n", indent, "", key);
            print_fields(value, indent + 2);
            continue;
        }
        printf("%*s%-*s ", indent, "", 32 - indent, key);
        print_value(value);
        putchar('\n');
    }
}

static enum exit_code run(struct call *call)
{
    parse_options(call, NULL, 0);
    if (call->operands.count != 1)
        return usage_error(call, "inspect takes one model");
    vl_model *model;
    vl_status status = vl_model_open(call->operands.items[0], call->precision, &model);
    if (status != VL_OK)
        return exit_with(status);
    json_t *description = model_describe(model);
    vl_model_close(model);
    if (call->json || !description)
        return exit_with(print_json(description));
    print_fields(description, 0);
    json_decref(description);
    return EXIT_OK;
}

const struct command inspect_command = {
    .name = "inspect",
    .arguments = "MODEL",
    .summary = "Show a model's architecture, sizes, labels and hashes",
    .run = run,
};
