#include "tools/cli.h"

#include "base/lines.h"
#include "base/parallel.h"
#include "models/model.h"
#include "tools/interrupt.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FLAGS = 96, FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

static void print_usage(FILE *stream, const struct command *command)
{
    fprintf(stream, "usage: voxleak %s%s%s\n", command->name, *command->arguments ? " " : "",
            command->arguments);
}

static void print_help(const struct command *command, const struct flag *flags, size_t count)
{
    print_usage(stdout, command);
    printf("\n%s\n", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\noptions:\n");
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
        width += printf("--%s %s", flag->name, flag->value_name ? flag->value_name : "");
        printf("%*s%s\n", width < 30 ? 30 - width : 2, "", flag->help);
    }
}

static _Noreturn void leave(struct call *call, enum exit_code code)
{
    pool_free(&call->pool);
    exit((int)code);
}

static void append(struct call *call, struct string_list *list, const char *item)
{
    if (POOL_APPEND(&call->pool, list->items, list->count, item) != VL_OK)
        leave(call, exit_with(VL_ERROR_MEMORY));
}

static void store(struct call *call, const struct flag *flag, const char *value)
{
    char *end = NULL;
    errno = 0;
    if (flag->on)
        *flag->on = true;
    else if (flag->text)
        *flag->text = value;
    else if (flag->list)
        append(call, flag->list, value);
    else if (flag->integer)
        *flag->integer = strtol(value, &end, 10);
    else
        *flag->number = strtod(value, &end);
    if (end && (end == value || *end || errno == ERANGE || (flag->number && isnan(*flag->number))))
        leave(call, usage_error(call, "--%s takes a %s, not '%s'", flag->name,
                                flag->integer ? "whole number" : "number", value));
}

static void read_arguments(struct call *call, const struct flag *flags, size_t count)
{
    struct option options[MAX_FLAGS + 1] = {0};
    char letters[2 * MAX_FLAGS + 3] = "-:", *letter = letters + 2;
    for (size_t i = 0; i < count; i++) {
        int code = flags[i].letter ? flags[i].letter : FIRST_LONG_CODE + (int)i;
        options[i] = (struct option){flags[i].name, flags[i].value_name != NULL, NULL, code};
        if (flags[i].letter)
            letter += sprintf(letter, "%c%s", flags[i].letter, flags[i].value_name ? ":" : "");
    }

    bool seen[MAX_FLAGS] = {false};
    for (int code, at = 1;
         (code = getopt_long(call->argc, call->argv, letters, options, NULL)) >= 0; at = optind) {
        if (code == OPERAND_CODE) {
            append(call, &call->operands, optarg);
            continue;
        }
        size_t i = 0;
        while (i < count && options[i].val != code)
            i++;
        if (i == count)
            leave(call, usage_error(call, code == ':' ? "%s needs a value" : "unknown option %s",
                                    call->argv[at]));
        if (seen[i] && !flags[i].list && !flags[i].on)
            leave(call, usage_error(call, "--%s is given twice", flags[i].name));
        seen[i] = true;
        store(call, &flags[i], optarg);
    }
    while (optind < call->argc) /* after "--" */
        append(call, &call->operands, call->argv[optind++]);
}

void parse_options(struct call *call, const struct flag *flags, size_t count)
{
    long threads = 0;
    const char *precision = precision_name(VL_FP32);
    bool help = false;
    const struct flag common[] = {
        {"threads", 0, "N", "threads to use (default: all cores, within any CPU quota)",
         .integer = &threads},
        {"isa", 0, "NAME", "the kernels, of those that selftest lists (default: the fastest)",
         .text = &call->isa},
        {"precision", 0, "NAME", "fp32 (default), int16 or int8", .text = &precision},
        {"json", 0, NULL, "print JSON", .on = &call->json},
        {"quiet", 'q', NULL, "no progress and no notices", .on = &call->quiet},
        {"help", 'h', NULL, "show this text", .on = &help},
    };
    struct flag all[MAX_FLAGS];
    assert(count + COUNT_OF(common) <= MAX_FLAGS);
    for (size_t i = 0; i < count + COUNT_OF(common); i++)
        all[i] = i < count ? flags[i] : common[i - count];
    count += COUNT_OF(common);

    read_arguments(call, all, count);
    if (help) {
        print_help(call->command, all, count);
        leave(call, EXIT_OK);
    }
    if (threads < 0 || threads > MAX_THREADS)
        leave(call, usage_error(call, "--threads takes 1 to %d, or 0 for all cores", MAX_THREADS));
    call->threads = thread_count((int)threads);
    for (call->precision = VL_FP32; strcasecmp(precision, precision_name(call->precision)) != 0;
         call->precision++)
        if (call->precision == VL_INT8)
            leave(call,
                  usage_error(call, "--precision is fp32, int16 or int8, not '%s'", precision));
}

static void print_line(const char *format, va_list arguments)
{
    flockfile(stderr);
    fputs("voxleak: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

enum exit_code usage_error(const struct call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    print_usage(stderr, call->command);
    return EXIT_USAGE;
}

enum exit_code exit_with(vl_status status)
{
    if (status == VL_OK)
        return EXIT_OK;
    interrupts_yield();
    fprintf(stderr, "voxleak: %s\n", vl_last_error());
    return status == VL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

void notice(const struct call *call, const char *format, ...)
{
    if (call->quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void print_notes(const struct names *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        fprintf(stderr, "voxleak: %s\n", notes->items[i]);
}

vl_status open_context(const struct call *call, const vl_model *model, vl_context **context)
{
    TRY(vl_context_create(model, call->threads, context));
    vl_status status = vl_context_set_isa(*context, call->isa);
    if (status != VL_OK) {
        vl_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

vl_status print_json(json_t *value)
{
    if (!value)
        return FAIL_MEMORY();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY);
    putchar('\n');
    json_decref(value);
    return VL_OK;
}

vl_status split_words(struct pool *pool, const struct string_list *list, struct string_list *words)
{
    *words = (struct string_list){0};
    for (size_t i = 0; i < list->count; i++) {
        char *rest = pool_strdup(pool, list->items[i]);
        if (!rest)
            return FAIL_MEMORY();
        for (char *word; (word = strsep(&rest, ","));)
            TRY(POOL_APPEND(pool, words->items, words->count, trim(word)));
    }
    return VL_OK;
}
