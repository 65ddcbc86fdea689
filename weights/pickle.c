/* The pickle machine: a stack of values, marks that divide it, and a memo of values by number.
 * It knows the opcodes that pickle protocols 2 to 5 use for plain data. */
#include "weights/pickle.h"

#include "weights/tensors.h"

#include <string.h>

struct machine {
    struct mapping *input;
    struct pool *pool;
    struct pickle *pickle;
    struct pickle_value **stack, **memo; /* `capacity` of each */
    size_t capacity, height, memo_count, steps;
    size_t marks[MAX_PICKLE_DEPTH], depth;
};

static const struct pickle_value none = {.kind = PICKLE_NONE};

const struct pickle_value *pickle_item(const struct pickle_value *list, size_t index)
{
    return list->kind == PICKLE_LIST && index < list->count ? list->items[index] : &none;
}

const struct pickle_value *pickle_get(const struct pickle_value *dictionary, const char *key)
{
    for (size_t i = 0; dictionary->kind == PICKLE_DICTIONARY && i < dictionary->count; i += 2)
        if (dictionary->items[i]->kind == PICKLE_TEXT &&
            strcmp(dictionary->items[i]->text, key) == 0)
            return dictionary->items[i + 1];
    return &none;
}

bool pickle_names(const struct pickle_value *value, const char *module, const char *name)
{
    return value->module && strcmp(value->module, module) == 0 && strcmp(value->text, name) == 0;
}

static vl_status damaged(const char *fault)
{
    return FAIL(VL_ERROR_FORMAT, "the pickle is damaged: %s", fault);
}

/* Every opcode and every copied item is a step, so the one limit bounds time and memory. */
static vl_status count_step(struct machine *machine)
{
    if (++machine->steps > MAX_PICKLE_STEPS)
        return FAIL(VL_ERROR_LIMIT, "the pickle takes more than %d steps", MAX_PICKLE_STEPS);
    return VL_OK;
}

/* ---- The input ---- */

static vl_status take(struct machine *machine, size_t size, const uint8_t **bytes)
{
    if (size > machine->input->size)
        return damaged("it is cut short");
    *bytes = machine->input->bytes;
    machine->input->bytes += size;
    machine->input->size -= size;
    return VL_OK;
}

/* Text that is too long to be a name, or that holds a zero byte, comes back as NULL. */
static vl_status take_text(struct machine *machine, size_t size, const char **text)
{
    const uint8_t *bytes;
    TRY(take(machine, size, &bytes));
    *text = NULL;
    if (size > MAX_NAME_LENGTH || memchr(bytes, 0, size))
        return VL_OK;
    *text = pool_strndup(machine->pool, (const char *)bytes, size);
    return *text ? VL_OK : FAIL_MEMORY();
}

static vl_status take_line(struct machine *machine, const char **text)
{
    const uint8_t *end = memchr(machine->input->bytes, '\n', machine->input->size);
    if (!end)
        return damaged("it is cut short");
    TRY(take_text(machine, (size_t)(end - machine->input->bytes), text));
    return *text ? take(machine, 1, &end) : damaged("a symbol has no proper name");
}

/* ---- The stack ---- */

static vl_status push_shared(struct machine *machine, struct pickle_value *value)
{
    machine->stack[machine->height++] = value; /* each opcode is a byte, and pushes at most one */
    return VL_OK;
}

static vl_status push(struct machine *machine, struct pickle_value value)
{
    struct pickle_value *copy = POOL_NEW(machine->pool, struct pickle_value, 1);
    if (!copy)
        return FAIL_MEMORY();
    *copy = value;
    return push_shared(machine, copy);
}

/* Fails unless `count` values lie above the newest mark. */
static vl_status need(const struct machine *machine, size_t count)
{
    size_t floor = machine->depth ? machine->marks[machine->depth - 1] : 0;
    return machine->height - floor >= count ? VL_OK : damaged("an opcode lacks its values");
}

static struct pickle_value *top(const struct machine *machine)
{
    return machine->stack[machine->height - 1];
}

static struct pickle_value *pop(struct machine *machine)
{
    return machine->stack[--machine->height];
}

static vl_status append(struct machine *machine, struct pickle_value *container,
                        struct pickle_value *item)
{
    container->items =
        pool_grow(machine->pool, container->items, container->count, sizeof(struct pickle_value *));
    if (!container->items)
        return FAIL_MEMORY();
    container->items[container->count++] = item;
    return count_step(machine);
}

/* Moves the top `count` values into a container, or drops them if it is NULL. */
static vl_status move_into(struct machine *machine, struct pickle_value *container, size_t count)
{
    machine->height -= count;
    for (size_t i = 0; container && i < count; i++)
        TRY(append(machine, container, machine->stack[machine->height + i]));
    return VL_OK;
}

/* ---- The actions; `operand` is the number that the opcode's row gives them ---- */

static vl_status ignore(struct machine *machine, uint64_t operand)
{
    (void)machine, (void)operand;
    return VL_OK;
}

static vl_status push_empty(struct machine *machine, uint64_t kind)
{
    return push(machine, (struct pickle_value){.kind = (enum pickle_kind)kind});
}

static vl_status push_integer(struct machine *machine, uint64_t value)
{
    return push(machine, (struct pickle_value){PICKLE_INTEGER, .integer = (int64_t)value});
}

static vl_status push_int32(struct machine *machine, uint64_t bits)
{
    return push(machine, (struct pickle_value){PICKLE_INTEGER, .integer = (int32_t)bits});
}

static vl_status push_long(struct machine *machine, uint64_t size)
{
    const uint8_t *bytes;
    TRY(take(machine, size, &bytes));
    if (size > sizeof(int64_t))
        return push_empty(machine, PICKLE_OTHER);
    uint64_t sign = size > 0 ? UINT64_C(1) << (8 * size - 1) : 0;
    return push_integer(machine, (read_little_endian(bytes, size) ^ sign) - sign);
}

static vl_status push_bytes(struct machine *machine, uint64_t size)
{
    const uint8_t *bytes;
    TRY(take(machine, size, &bytes));
    return push_empty(machine, PICKLE_OTHER);
}

static vl_status push_text(struct machine *machine, uint64_t size)
{
    const char *text;
    TRY(take_text(machine, size, &text));
    return push(machine, (struct pickle_value){text ? PICKLE_TEXT : PICKLE_OTHER, .text = text});
}

static vl_status push_tuple(struct machine *machine, uint64_t count)
{
    struct pickle_value tuple = {.kind = PICKLE_LIST};
    TRY(need(machine, count));
    TRY(move_into(machine, &tuple, count));
    return push(machine, tuple);
}

static vl_status push_mark(struct machine *machine, uint64_t operand)
{
    (void)operand;
    if (machine->depth == MAX_PICKLE_DEPTH)
        return FAIL(VL_ERROR_LIMIT, "the pickle nests deeper than %d", MAX_PICKLE_DEPTH);
    machine->marks[machine->depth++] = machine->height;
    return VL_OK;
}

/* An instance of a class may be filled like a container; what it is given is dropped. */
static vl_status fill(struct machine *machine, enum pickle_kind kind, size_t count)
{
    TRY(need(machine, count + 1));
    struct pickle_value *target = machine->stack[machine->height - count - 1];
    if (target->kind != kind && target->kind != PICKLE_CALL)
        return damaged("items are added to the wrong kind of value");
    return move_into(machine, target->kind == kind ? target : NULL, count);
}

static vl_status add_items(struct machine *machine, uint64_t count)
{
    return fill(machine, PICKLE_LIST, count);
}

static vl_status set_items(struct machine *machine, uint64_t count)
{
    return count % 2 ? damaged("a key has no value") : fill(machine, PICKLE_DICTIONARY, count);
}

static vl_status drop_state(struct machine *machine, uint64_t count)
{
    TRY(need(machine, count + 1));
    return move_into(machine, NULL, count);
}

static vl_status memo_put(struct machine *machine, uint64_t index)
{
    TRY(need(machine, 1));
    if (index >= machine->capacity)
        return damaged("a memo index is out of range");
    machine->memo_count += !machine->memo[index];
    machine->memo[index] = top(machine);
    return VL_OK;
}

static vl_status memo_add(struct machine *machine, uint64_t operand)
{
    (void)operand;
    return memo_put(machine, machine->memo_count);
}

static vl_status memo_get(struct machine *machine, uint64_t index)
{
    if (index >= machine->capacity || !machine->memo[index])
        return damaged("a memo entry is read before it is set");
    return push_shared(machine, machine->memo[index]);
}

static vl_status symbol_from_input(struct machine *machine, uint64_t operand)
{
    (void)operand;
    struct pickle_value symbol = {.kind = PICKLE_SYMBOL};
    TRY(take_line(machine, &symbol.module));
    TRY(take_line(machine, &symbol.text));
    return push(machine, symbol);
}

static vl_status symbol_from_stack(struct machine *machine, uint64_t count)
{
    TRY(need(machine, count));
    const struct pickle_value *name = pop(machine), *module = pop(machine);
    if (name->kind != PICKLE_TEXT || module->kind != PICKLE_TEXT)
        return damaged("a symbol has no proper name");
    return push(machine,
                (struct pickle_value){PICKLE_SYMBOL, .module = module->text, .text = name->text});
}

/* Python 2 gave an OrderedDict its items as a list of pairs; Python 3 sets them afterwards. */
static vl_status push_ordered_dictionary(struct machine *machine, const struct pickle_value *pairs)
{
    struct pickle_value dictionary = {.kind = PICKLE_DICTIONARY};
    for (size_t i = 0; i < pairs->count; i++) {
        const struct pickle_value *pair = pairs->items[i];
        if (pair->count != 2)
            return damaged("a key has no value");
        TRY(append(machine, &dictionary, pair->items[0]));
        TRY(append(machine, &dictionary, pair->items[1]));
    }
    return push(machine, dictionary);
}

static vl_status record_call(struct machine *machine, uint64_t count)
{
    TRY(need(machine, count));
    struct pickle_value *arguments = pop(machine);
    const struct pickle_value *callee = pop(machine);
    struct pickle_value call = {PICKLE_CALL, .argument = arguments};
    if (callee->kind == PICKLE_SYMBOL) {
        call.module = callee->module;
        call.text = callee->text;
    }
    if (pickle_names(&call, "collections", "OrderedDict"))
        return push_ordered_dictionary(machine, pickle_item(arguments, 0));
    return push(machine, call);
}

static vl_status record_external(struct machine *machine, uint64_t count)
{
    TRY(need(machine, count));
    TRY(push(machine, (struct pickle_value){PICKLE_EXTERNAL, .argument = pop(machine)}));
    return append(machine, &machine->pickle->externals, top(machine));
}

/* An action's operand is read from the input, or is the number of values above the newest mark,
 * or is a constant. */
static const struct opcode {
    vl_status (*action)(struct machine *machine, uint64_t operand);
    uint8_t operand_size, constant;
    bool takes_mark;
} opcodes[256] = {
    [0x80] = {ignore, .operand_size = 1},                /* PROTO */
    [0x95] = {ignore, .operand_size = 8},                /* FRAME */
    ['N'] = {push_empty, .constant = PICKLE_NONE},       /* NONE */
    [']'] = {push_empty, .constant = PICKLE_LIST},       /* EMPTY_LIST */
    [0x8f] = {push_empty, .constant = PICKLE_LIST},      /* EMPTY_SET */
    ['}'] = {push_empty, .constant = PICKLE_DICTIONARY}, /* EMPTY_DICT */
    [0x88] = {push_integer, .constant = 1},              /* NEWTRUE */
    [0x89] = {push_integer, .constant = 0},              /* NEWFALSE */
    ['K'] = {push_integer, .operand_size = 1},           /* BININT1 */
    ['M'] = {push_integer, .operand_size = 2},           /* BININT2 */
    ['J'] = {push_int32, .operand_size = 4},             /* BININT */
    [0x8a] = {push_long, .operand_size = 1},             /* LONG1 */
    ['G'] = {push_bytes, .constant = 8},                 /* BINFLOAT */
    ['C'] = {push_bytes, .operand_size = 1},             /* SHORT_BINBYTES */
    ['B'] = {push_bytes, .operand_size = 4},             /* BINBYTES */
    [0x8e] = {push_bytes, .operand_size = 8},            /* BINBYTES8 */
    [0x96] = {push_bytes, .operand_size = 8},            /* BYTEARRAY8 */
    ['U'] = {push_text, .operand_size = 1},              /* SHORT_BINSTRING */
    ['T'] = {push_text, .operand_size = 4},              /* BINSTRING */
    [0x8c] = {push_text, .operand_size = 1},             /* SHORT_BINUNICODE */
    ['X'] = {push_text, .operand_size = 4},              /* BINUNICODE */
    [0x8d] = {push_text, .operand_size = 8},             /* BINUNICODE8 */
    ['('] = {push_mark, .constant = 0},                  /* MARK */
    [')'] = {push_tuple, .constant = 0},                 /* EMPTY_TUPLE */
    [0x85] = {push_tuple, .constant = 1},                /* TUPLE1 */
    [0x86] = {push_tuple, .constant = 2},                /* TUPLE2 */
    [0x87] = {push_tuple, .constant = 3},                /* TUPLE3 */
    ['t'] = {push_tuple, .takes_mark = true},            /* TUPLE */
    [0x91] = {push_tuple, .takes_mark = true},           /* FROZENSET */
    ['a'] = {add_items, .constant = 1},                  /* APPEND */
    ['e'] = {add_items, .takes_mark = true},             /* APPENDS */
    [0x90] = {add_items, .takes_mark = true},            /* ADDITEMS */
    ['s'] = {set_items, .constant = 2},                  /* SETITEM */
    ['u'] = {set_items, .takes_mark = true},             /* SETITEMS */
    ['b'] = {drop_state, .constant = 1},                 /* BUILD */
    ['q'] = {memo_put, .operand_size = 1},               /* BINPUT */
    ['r'] = {memo_put, .operand_size = 4},               /* LONG_BINPUT */
    [0x94] = {memo_add, .constant = 0},                  /* MEMOIZE */
    ['h'] = {memo_get, .operand_size = 1},               /* BINGET */
    ['j'] = {memo_get, .operand_size = 4},               /* LONG_BINGET */
    ['c'] = {symbol_from_input, .constant = 0},          /* GLOBAL */
    [0x93] = {symbol_from_stack, .constant = 2},         /* STACK_GLOBAL */
    ['R'] = {record_call, .constant = 2},                /* REDUCE */
    [0x81] = {record_call, .constant = 2},               /* NEWOBJ */
    ['Q'] = {record_external, .constant = 1},            /* BINPERSID */
};
enum { STOP = '.' };

static vl_status step(struct machine *machine, uint8_t code)
{
    const struct opcode *opcode = &opcodes[code];
    if (!opcode->action)
        return FAIL(VL_ERROR_FORMAT, "the pickle uses opcode 0x%02x, which weights have no need of",
                    code);
    if (opcode->takes_mark) {
        if (machine->depth == 0)
            return damaged("an opcode lacks its mark");
        return opcode->action(machine, machine->height - machine->marks[--machine->depth]);
    }
    const uint8_t *bytes;
    TRY(take(machine, opcode->operand_size, &bytes));
    return opcode->action(machine,
                          opcode->constant + read_little_endian(bytes, opcode->operand_size));
}

vl_status pickle_parse(struct mapping *input, struct pool *pool, struct pickle *pickle)
{
    *pickle = (struct pickle){&none, {.kind = PICKLE_LIST}};
    struct machine machine = {.input = input, .pool = pool, .pickle = pickle};
    machine.capacity = input->size < MAX_PICKLE_STEPS ? input->size : MAX_PICKLE_STEPS;
    machine.stack = POOL_NEW(pool, struct pickle_value *, machine.capacity);
    machine.memo = POOL_NEW(pool, struct pickle_value *, machine.capacity);
    if (!machine.stack || !machine.memo)
        return FAIL_MEMORY();
    for (;;) {
        const uint8_t *code;
        TRY(take(&machine, 1, &code));
        if (*code == STOP)
            break;
        TRY(count_step(&machine));
        TRY(step(&machine, *code));
    }
    if (machine.height != 1 || machine.depth != 0)
        return damaged("it does not end with one value");
    pickle->root = top(&machine);
    return VL_OK;
}
