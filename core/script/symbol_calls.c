/* The library's functions, on symbols. Each repeats the arithmetic of the one that Lua calls. */
#include "script/compiler.h"

enum { MOST_RESULTS = 32 };

typedef struct call {
    eco_compiler *compiler;
    const eco_branch *path;
    eco_symbols arguments;
    eco_operation operation;
    int count; /* of results; -1 where Lua raises an error */
    eco_symbol *results;
} call;

static void give(call *self, eco_symbol result) {
    if (self->count == MOST_RESULTS) {
        eco_obstruct(self->compiler, "a call has more than %d results", MOST_RESULTS);
    }
    if (!result) {
        self->count = -1;
    } else if (self->count >= 0) {
        self->results[self->count++] = result;
    }
}

static void give_float(call *self, eco_term_id node) {
    give(self, eco_float(self->compiler, node));
}

static void fail(call *self) {
    give(self, eco_fail(self->compiler, self->path));
}

static eco_symbol argument(const call *self, int index) {
    return eco_item(self->arguments, index);
}

static eco_term_id number(const call *self, int index) {
    return argument(self, index)->node;
}

static eco_term_id apply(const call *self, eco_operation operation, eco_term_id a, eco_term_id b) {
    return eco_binary(self->compiler, operation, a, b);
}

static eco_term_id constant(const call *self, double value) {
    return eco_constant(self->compiler, value);
}

static eco_symbol text(const call *self, const char *words) {
    eco_datum datum = eco_datum_of_text(words);
    return eco_symbol_of(self->compiler, &datum);
}

/* ---- math ------------------------------------------------------------------------------------ */

static void call_unary(call *self) {
    give_float(self, eco_unary(self->compiler, self->operation, number(self, 0)));
}

static void call_abs(call *self) {
    eco_symbol_data result = *argument(self, 0);
    result.node = eco_unary(self->compiler, DO_ABS, result.node);
    give(self, eco_symbol_new(self->compiler, result));
}

static eco_term_id round_down(const call *self, eco_term_id node) {
    return eco_unary(self->compiler, DO_FLOOR, node);
}

static eco_term_id round_up(const call *self, eco_term_id node) {
    eco_term_id below = round_down(self, eco_unary(self->compiler, DO_NEGATE, node));
    return eco_unary(self->compiler, DO_NEGATE, below);
}

static void give_rounded(call *self, eco_term_id whole) {
    eco_symbol original = argument(self, 0);
    give(self, original->integer == ECO_ALWAYS
                   ? original
                   : eco_checked_number(self->compiler, self->path, whole, ECO_ALWAYS, INFINITY));
}

static void call_floor(call *self) {
    give_rounded(self, round_down(self, number(self, 0)));
}

static void call_ceil(call *self) {
    give_rounded(self, round_up(self, number(self, 0)));
}

static void call_modf(call *self) {
    eco_term_id value = number(self, 0);
    eco_term_id negative = apply(self, DO_LESS, value, ECO_ZERO);
    eco_term_id up = round_up(self, value);
    eco_term_id whole = eco_term_select(self->compiler, negative, up, round_down(self, value));
    give_rounded(self, whole);
    give_float(self, apply(self, DO_SUBTRACT, value, whole));
}

static void call_fmod(call *self) {
    give(self, eco_remainder(self->compiler, self->path, argument(self, 0), argument(self, 1)));
}

/* The result is one of the arguments, and keeps its type. */
static void call_extreme(call *self) {
    eco_symbol_data best = *argument(self, 0);
    for (int i = 1; i < self->arguments.count; i++) {
        eco_symbol next = argument(self, i);
        if (!eco_expect_number(self->compiler, self->path, next)) {
            give(self, NULL);
            return;
        }
        eco_term_id better = self->operation == DO_MAX
                                 ? apply(self, DO_LESS, best.node, next->node)
                                 : apply(self, DO_LESS, next->node, best.node);
        best.node = apply(self, self->operation, best.node, next->node);
        best.integer = eco_term_select(self->compiler, better, next->integer, best.integer);
        best.bound = next->bound > best.bound ? next->bound : best.bound;
    }
    give(self, eco_symbol_new(self->compiler, best));
}

static void call_deg(call *self) {
    give_float(self, apply(self, DO_MULTIPLY, number(self, 0), constant(self, 180 / ECO_PI)));
}

static void call_rad(call *self) {
    give_float(self, apply(self, DO_MULTIPLY, number(self, 0), constant(self, ECO_PI / 180)));
}

static void call_atan(call *self) {
    if (argument(self, 1) == &eco_nil) {
        give_float(self, apply(self, DO_ATAN2, number(self, 0), ECO_ONE));
    } else if (eco_expect_number(self->compiler, self->path, argument(self, 1))) {
        give_float(self, apply(self, DO_ATAN2, number(self, 0), number(self, 1)));
    } else {
        give(self, NULL);
    }
}

static void call_log(call *self) {
    eco_term_id logarithm = eco_unary(self->compiler, DO_LOG, number(self, 0));
    if (argument(self, 1) == &eco_nil) {
        give_float(self, logarithm);
    } else if (eco_expect_number(self->compiler, self->path, argument(self, 1))) {
        eco_term_id base = number(self, 1);
        eco_term_id quotient =
            apply(self, DO_DIVIDE, logarithm, eco_unary(self->compiler, DO_LOG, base));
        eco_term_id whole = round_down(self, apply(self, DO_ADD, quotient, constant(self, 0.5)));
        eco_term_id exact =
            apply(self, DO_EQUAL, apply(self, DO_POW, base, whole), number(self, 0));
        give_float(self, eco_term_select(self->compiler, exact, whole, quotient));
    } else {
        give(self, NULL);
    }
}

static eco_term_id clamp(const call *self, eco_term_id value, eco_term_id low, eco_term_id high) {
    return apply(self, DO_MIN, apply(self, DO_MAX, value, low), high);
}

static void call_clamp(call *self) {
    give_float(self, clamp(self, number(self, 0), number(self, 1), number(self, 2)));
}

static void call_mix(call *self) {
    eco_term_id span = apply(self, DO_SUBTRACT, number(self, 1), number(self, 0));
    eco_term_id way = apply(self, DO_MULTIPLY, span, number(self, 2));
    give_float(self, apply(self, DO_ADD, number(self, 0), way));
}

static void call_smoothstep(call *self) {
    eco_term_id span = apply(self, DO_SUBTRACT, number(self, 1), number(self, 0));
    eco_term_id way = apply(self, DO_SUBTRACT, number(self, 2), number(self, 0));
    eco_term_id share = clamp(self, apply(self, DO_DIVIDE, way, span), ECO_ZERO, ECO_ONE);
    eco_term_id twice = apply(self, DO_ADD, share, share);
    eco_term_id bend = apply(self, DO_SUBTRACT, constant(self, 3), twice);
    give_float(self, apply(self, DO_MULTIPLY, apply(self, DO_MULTIPLY, share, share), bend));
}

static void call_number_type(call *self) {
    eco_symbol integer = text(self, "integer");
    give(self, eco_symbol_merge(self->compiler, argument(self, 0)->integer, integer,
                                text(self, "float")));
}

/* ---- The site -------------------------------------------------------------------------------- */

static double fixed_number(const call *self, int index) {
    double value = 0;
    if (argument(self, index)->kind != ECO_SYMBOL_NUMBER) {
        return NAN;
    }
    if (!eco_is_constant(self->compiler, number(self, index), &value)) {
        eco_obstruct(self->compiler, "the wavelength, octaves or spacing of a pattern varies");
    }
    return value;
}

static void call_pattern(call *self, bool cells) {
    eco_compiler *compiler = self->compiler;
    int first = argument(self, 0)->kind == ECO_SYMBOL_SITE;
    eco_symbol name = argument(self, first);
    if (name->kind == ECO_SYMBOL_LABEL) {
        eco_obstruct(compiler, "the name of a pattern varies");
    }
    bool has_octaves = !cells && argument(self, first + 2) != &eco_nil;
    eco_pattern pattern = {cells, 0, fixed_number(self, first + 1), 1};
    pattern.octaves = has_octaves ? fixed_number(self, first + 2) : 1;
    if (!eco_is_frozen(name, ECO_DATUM_STRING) || eco_pattern_fault(&pattern)) {
        fail(self);
        return;
    }
    if (compiler->pattern_count == ECO_MAX_PATTERNS) {
        eco_obstruct(compiler, "it uses %d or more patterns", ECO_MAX_PATTERNS);
    }
    eco_spend(compiler, (int)pattern.octaves);
    pattern.stream = eco_hash_name(compiler->routine->binding.stream, name->datum.text);
    size_t index = eco_pattern_add(compiler->patterns, &compiler->pattern_count, &pattern);
    for (size_t i = 0; i <= cells; i++) {
        give_float(self, eco_intern(compiler, (eco_term){DO_PATTERN, .index = 2 * index + i}));
    }
}

static void call_noise(call *self) {
    call_pattern(self, false);
}

static void call_cell(call *self) {
    call_pattern(self, true);
}

/* ---- The rest -------------------------------------------------------------------------------- */

static void give_arguments(call *self, int first) {
    for (int i = first; i < self->arguments.count; i++) {
        give(self, argument(self, i));
    }
}

static void call_assert(call *self) {
    eco_term_id holds = eco_is_true(argument(self, 0));
    eco_doubt(self->compiler, self->path, eco_not(self->compiler, holds));
    give_arguments(self, 0);
}

static void call_print(call *self) {
    (void)self;
}

static void call_select(call *self) {
    int64_t first = 0;
    if (eco_equal(self->compiler, argument(self, 0), text(self, "#")) == ECO_ALWAYS) {
        give(self, eco_integer(self->compiler, self->arguments.count - 1));
    } else if (eco_is_fixed_integer(self->compiler, argument(self, 0), &first) && first > 0) {
        give_arguments(self, first < self->arguments.count ? (int)first : self->arguments.count);
    } else {
        eco_obstruct(self->compiler, "it calls select with other than \"#\" or a fixed index");
    }
}

static void call_type(call *self) {
    static const char *const of_symbols[] = {NULL,       "number",   "boolean", "string",
                                             "userdata", "userdata", "table",   "function"};
    static const char *const of_data[] = {"nil",      "boolean",  "number", "number",  "string",
                                          "function", "function", "table",  "function"};
    eco_symbol value = argument(self, 0);
    const char *name = of_symbols[value->kind];
    if (self->arguments.count == 0) {
        fail(self);
    } else {
        give(self, text(self, name ? name : of_data[value->datum.kind]));
    }
}

static eco_symbol item_at(const call *self, int64_t index) {
    return eco_index(self->compiler, self->path, argument(self, 0),
                     eco_integer(self->compiler, index));
}

static void expect_list_alone(const call *self, int arguments) {
    eco_symbol list = argument(self, 0);
    if (self->arguments.count != arguments ||
        (list->kind != ECO_SYMBOL_TABLE && !eco_is_frozen(list, ECO_DATUM_TABLE))) {
        eco_obstruct(self->compiler, "it uses `table` for more than unpacking or appending");
    }
}

static void call_unpack(call *self) {
    expect_list_alone(self, 1);
    int64_t length = eco_length(self->compiler, argument(self, 0));
    for (int64_t i = 1; i <= length; i++) {
        give(self, item_at(self, i));
    }
}

static void call_insert(call *self) {
    expect_list_alone(self, 2);
    eco_symbol end = eco_integer(self->compiler, eco_length(self->compiler, argument(self, 0)) + 1);
    if (!eco_store(self->compiler, self->path, argument(self, 0), end, argument(self, 1))) {
        give(self, NULL);
    }
}

static void call_ipairs(call *self) {
    if (self->arguments.count == 0) {
        fail(self);
    }
    give(self, eco_builtin_symbol(self->compiler, "next item"));
    give(self, argument(self, 0));
    give(self, eco_integer(self->compiler, 0));
}

static void call_next_item(call *self) {
    int64_t index = 0;
    bool fixed = eco_is_fixed_integer(self->compiler, argument(self, 1), &index);
    eco_symbol item = fixed ? item_at(self, index + 1) : NULL;
    if (!fixed || (item && item->kind == ECO_SYMBOL_CHOICE)) {
        eco_obstruct(self->compiler, "it goes through a list whose length may vary");
    }
    if (item != &eco_nil) {
        give(self, eco_integer(self->compiler, index + 1));
    }
    give(self, item);
}

/* The loop's state is the table, and its hidden variable the last key. */
static void call_pairs(call *self) {
    if (!eco_is_frozen(argument(self, 0), ECO_DATUM_TABLE)) {
        eco_obstruct(self->compiler, "it calls pairs on something other than a constant table");
    }
    /* The interpreter pays for every key, even if the loop ends early. */
    eco_spend(self->compiler, (int)argument(self, 0)->datum.object->count);
    give(self, eco_builtin_symbol(self->compiler, "next pair"));
    give(self, argument(self, 0));
}

static void call_next_pair(call *self) {
    const eco_object *table = argument(self, 0)->datum.object;
    size_t next = 0;
    eco_datum last;
    if (argument(self, 1) != &eco_nil) {
        const eco_datum *found = eco_fixed_key(self->compiler, argument(self, 1), &last)
                                     ? eco_table_find(table, &last)
                                     : NULL;
        if (!found) {
            eco_obstruct(self->compiler, "it goes through a table in a way that varies");
        }
        next = (size_t)(found - table->values) + 1;
    }
    if (next < table->count) {
        give(self, eco_symbol_of(self->compiler, &table->keys[next]));
        give(self, eco_symbol_of(self->compiler, &table->values[next]));
    }
}

static const struct {
    const char *name;
    void (*run)(call *self);
    int numbers; /* how many of the first arguments must be numbers */
    eco_operation operation;
} builtins[] = {
    {"assert", call_assert},
    {"error", fail},
    {"ipairs", call_ipairs},
    {"math.abs", call_abs, 1},
    {"math.acos", call_unary, 1, DO_ACOS},
    {"math.asin", call_unary, 1, DO_ASIN},
    {"math.atan", call_atan, 1},
    {"math.ceil", call_ceil, 1},
    {"math.clamp", call_clamp, 3},
    {"math.cos", call_unary, 1, DO_COS},
    {"math.deg", call_deg, 1},
    {"math.exp", call_unary, 1, DO_EXP},
    {"math.floor", call_floor, 1},
    {"math.fmod", call_fmod, 2},
    {"math.log", call_log, 1},
    {"math.max", call_extreme, 1, DO_MAX},
    {"math.min", call_extreme, 1, DO_MIN},
    {"math.mix", call_mix, 3},
    {"math.modf", call_modf, 1},
    {"math.rad", call_rad, 1},
    {"math.sin", call_unary, 1, DO_SIN},
    {"math.smoothstep", call_smoothstep, 3},
    {"math.sqrt", call_unary, 1, DO_SQRT},
    {"math.tan", call_unary, 1, DO_TAN},
    {"math.type", call_number_type, 1},
    {"next item", call_next_item},
    {"next pair", call_next_pair},
    {"pairs", call_pairs},
    {"print", call_print},
    {"select", call_select},
    {"site:cell", call_cell},
    {"site:noise", call_noise},
    {"table.insert", call_insert},
    {"table.unpack", call_unpack},
    {"type", call_type},
};

bool eco_call_builtin(eco_compiler *compiler, const eco_branch *path, const char *name,
                      eco_symbols arguments, eco_symbols *results) {
    size_t index = 0;
    while (strcmp(builtins[index].name, name) != 0) {
        if (++index == ECO_COUNT(builtins)) {
            eco_obstruct(compiler, "it calls %s", name);
        }
    }
    for (int i = 0; i < builtins[index].numbers; i++) {
        if (!eco_expect_number(compiler, path, eco_item(arguments, i))) {
            return false;
        }
    }
    call self = {compiler, path, arguments, builtins[index].operation};
    self.results = ECO_NEW(compiler, eco_symbol, MOST_RESULTS);
    builtins[index].run(&self);
    *results = (eco_symbols){self.count, self.results};
    return self.count >= 0;
}
