/* Lua's values and operators, on symbols. */
#include "script/compiler.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_TEXT = 1000, BYTES_PER_STEP = 64 };

const eco_symbol_data eco_nil = {ECO_SYMBOL_FROZEN};

eco_symbol eco_symbol_new(eco_compiler *compiler, eco_symbol_data data) {
    eco_spend(compiler, 1);
    eco_symbol_data *symbol = ECO_NEW(compiler, eco_symbol_data, 1);
    *symbol = data;
    return symbol;
}

static eco_symbol make_number(eco_compiler *compiler, eco_term_id node, eco_term_id integer,
                              double bound) {
    return eco_symbol_new(compiler, (eco_symbol_data){ECO_SYMBOL_NUMBER, node, integer, bound});
}

eco_symbol eco_float(eco_compiler *compiler, eco_term_id node) {
    return make_number(compiler, node, ECO_NEVER, 0);
}

static _Noreturn void refuse_large_integer(eco_compiler *compiler) {
    eco_obstruct(compiler, "it uses an integer of more than 52 bits");
}

eco_symbol eco_integer(eco_compiler *compiler, int64_t integer) {
    double number = (double)integer;
    if (fabs(number) >= ECO_INTEGER_LIMIT) {
        refuse_large_integer(compiler);
    }
    return make_number(compiler, eco_constant(compiler, number), ECO_ALWAYS, fabs(number));
}

eco_symbol eco_truth(eco_compiler *compiler, eco_term_id node) {
    return eco_symbol_new(compiler, (eco_symbol_data){ECO_SYMBOL_TRUTH, node});
}

eco_symbol eco_symbol_of(eco_compiler *compiler, const eco_datum *datum) {
    switch (datum ? datum->kind : ECO_DATUM_NIL) {
    case ECO_DATUM_NIL:
        return &eco_nil;
    case ECO_DATUM_BOOLEAN:
        return eco_truth(compiler, datum->integer ? ECO_ALWAYS : ECO_NEVER);
    case ECO_DATUM_INTEGER:
        return eco_integer(compiler, datum->integer);
    case ECO_DATUM_FLOAT:
        return eco_float(compiler, eco_constant(compiler, datum->number));
    default:
        eco_spend(compiler, (int)(datum->size / BYTES_PER_STEP));
        return eco_symbol_new(compiler, (eco_symbol_data){ECO_SYMBOL_FROZEN, .datum = *datum});
    }
}

eco_symbol eco_builtin_symbol(eco_compiler *compiler, const char *name) {
    eco_datum datum = eco_datum_of_text(name);
    datum.kind = ECO_DATUM_BUILTIN;
    return eco_symbol_of(compiler, &datum);
}

eco_symbol eco_checked_number(eco_compiler *compiler, const eco_branch *path, eco_term_id node,
                              eco_term_id integer, double bound) {
    double fixed = 0;
    bound = eco_is_constant(compiler, node, &fixed) ? fabs(fixed) : bound;
    if (integer == ECO_NEVER) {
        return eco_float(compiler, node);
    }
    if (!(bound < ECO_INTEGER_LIMIT)) {
        eco_term_id limit = eco_constant(compiler, ECO_INTEGER_LIMIT);
        eco_term_id large =
            eco_and(compiler, integer, eco_binary(compiler, DO_OUTSIDE, node, limit));
        if (large == ECO_ALWAYS) {
            refuse_large_integer(compiler);
        }
        eco_doubt(compiler, path, large);
        bound = ECO_INTEGER_LIMIT - 1;
    }
    /* Adding 0 turns -0 into 0, and changes nothing else. */
    node = eco_term_select(compiler, integer, eco_binary(compiler, DO_ADD, node, ECO_ZERO), node);
    return make_number(compiler, node, integer, bound);
}

bool eco_is_frozen(eco_symbol symbol, eco_datum_kind kind) {
    return symbol->kind == ECO_SYMBOL_FROZEN && symbol->datum.kind == kind;
}

bool eco_is_fixed_integer(const eco_compiler *compiler, eco_symbol symbol, int64_t *integer) {
    double number = 0;
    bool fixed = symbol->kind == ECO_SYMBOL_NUMBER && symbol->integer == ECO_ALWAYS &&
                 eco_is_constant(compiler, symbol->node, &number);
    *integer = fixed ? (int64_t)number : 0;
    return fixed;
}

eco_symbol eco_item(eco_symbols list, int index) {
    return index < list.count ? list.items[index] : &eco_nil;
}

/* ---- Merging --------------------------------------------------------------------------------- */

/* A symbol as a number at some sites and something else at the others. Either may be NULL. */
typedef struct parts {
    eco_term_id is_number;
    eco_symbol number;
    eco_symbol other;
} parts;

static parts take_apart(eco_symbol symbol) {
    if (symbol->kind == ECO_SYMBOL_NUMBER) {
        return (parts){ECO_ALWAYS, symbol, NULL};
    }
    if (symbol->kind == ECO_SYMBOL_CHOICE && symbol->yes->kind == ECO_SYMBOL_NUMBER) {
        return (parts){symbol->node, symbol->yes, symbol->no};
    }
    return (parts){ECO_NEVER, NULL, symbol};
}

static eco_symbol make_choice(eco_compiler *compiler, eco_term_id condition, eco_symbol yes,
                              eco_symbol no) {
    return eco_symbol_new(compiler,
                          (eco_symbol_data){ECO_SYMBOL_CHOICE, condition, .yes = yes, .no = no});
}

/* Both are numbers, or neither is one at any site. */
static eco_symbol merge_part(eco_compiler *compiler, eco_term_id condition, eco_symbol yes,
                             eco_symbol no) {
    if (!yes || !no || yes == no) {
        return yes ? yes : no;
    }
    if (yes->kind != no->kind ||
        (yes->kind != ECO_SYMBOL_NUMBER && yes->kind != ECO_SYMBOL_TRUTH)) {
        return make_choice(compiler, condition, yes, no);
    }
    eco_symbol_data merged = {yes->kind, eco_term_select(compiler, condition, yes->node, no->node)};
    merged.integer = eco_term_select(compiler, condition, yes->integer, no->integer);
    merged.bound = yes->bound > no->bound ? yes->bound : no->bound;
    return eco_symbol_new(compiler, merged);
}

eco_symbol eco_symbol_merge(eco_compiler *compiler, eco_term_id condition, eco_symbol yes,
                            eco_symbol no) {
    if (condition <= ECO_ALWAYS || yes == no) {
        return condition == ECO_ALWAYS ? yes : no;
    }
    parts first = take_apart(yes);
    parts second = take_apart(no);
    eco_symbol number = merge_part(compiler, condition, first.number, second.number);
    eco_symbol other = merge_part(compiler, condition, first.other, second.other);
    if (!number || !other) {
        return number ? number : other;
    }
    eco_term_id is_number = eco_term_select(compiler, condition, first.is_number, second.is_number);
    return make_choice(compiler, is_number, number, other);
}

/* ---- Operators ------------------------------------------------------------------------------- */

eco_symbol eco_fail(eco_compiler *compiler, const eco_branch *path) {
    eco_doubt(compiler, path, ECO_ALWAYS);
    return NULL;
}

static bool is_text(eco_symbol symbol) {
    return symbol->kind == ECO_SYMBOL_LABEL || eco_is_frozen(symbol, ECO_DATUM_STRING);
}

bool eco_expect_number(eco_compiler *compiler, const eco_branch *path, eco_symbol symbol) {
    if (is_text(symbol)) {
        eco_obstruct(compiler, "it uses a string as a number, or puts strings in order");
    }
    return symbol->kind == ECO_SYMBOL_NUMBER || eco_fail(compiler, path);
}

eco_term_id eco_is_true(eco_symbol symbol) {
    if (symbol->kind == ECO_SYMBOL_TRUTH) {
        return symbol->node;
    }
    return symbol == &eco_nil ? ECO_NEVER : ECO_ALWAYS;
}

static eco_term_id label_is(eco_compiler *compiler, eco_symbol label, const eco_datum *name) {
    int index = memchr(name->text, 0, name->size) ? -1 : eco_label_find(label->labels, name->text);
    return index < 0 ? ECO_NEVER
                     : eco_binary(compiler, DO_EQUAL, label->node, eco_constant(compiler, index));
}

static eco_term_id label_equals(eco_compiler *compiler, eco_symbol label, eco_symbol other) {
    if (other->kind != ECO_SYMBOL_LABEL) {
        if (is_text(other) && eco_label_find(label->labels, other->datum.text) < 0) {
            eco_report_no_label(
                compiler->report, ECO_WARNING,
                eco_place_within(compiler->routine->function->origin, compiler->line),
                label->labels, other->datum.text);
        }
        return is_text(other) ? label_is(compiler, label, &other->datum) : ECO_NEVER;
    }
    eco_term_id equal = ECO_NEVER;
    for (size_t i = 0; i < other->labels->count; i++) {
        eco_spend(compiler, 1);
        eco_datum name = eco_datum_of_text(other->labels->names[i]);
        eco_term_id first = label_is(compiler, label, &name);
        equal = eco_or(compiler, equal, eco_and(compiler, first, label_is(compiler, other, &name)));
    }
    return equal;
}

static bool is_function(eco_symbol symbol) {
    return symbol->kind == ECO_SYMBOL_CLOSURE || eco_is_frozen(symbol, ECO_DATUM_CLOSURE) ||
           eco_is_frozen(symbol, ECO_DATUM_BUILTIN) || eco_is_frozen(symbol, ECO_DATUM_FOREIGN);
}

eco_term_id eco_equal(eco_compiler *compiler, eco_symbol a, eco_symbol b) {
    if (a->kind == ECO_SYMBOL_LABEL || b->kind == ECO_SYMBOL_LABEL) {
        return a->kind == ECO_SYMBOL_LABEL ? label_equals(compiler, a, b)
                                           : label_equals(compiler, b, a);
    }
    if (is_function(a) && is_function(b)) {
        eco_obstruct(compiler, "it compares functions");
    }
    if (a->kind != b->kind || a->datum.kind != b->datum.kind) {
        return ECO_NEVER;
    }
    if (a->kind == ECO_SYMBOL_NUMBER || a->kind == ECO_SYMBOL_TRUTH) {
        return eco_binary(compiler, DO_EQUAL, a->node, b->node);
    }
    bool equal = is_text(a) ? eco_datum_compare(&a->datum, &b->datum) == 0
                            : a->datum.object == b->datum.object && a->table == b->table;
    return equal ? ECO_ALWAYS : ECO_NEVER;
}

/* Where both are integers, with those sites doubtful at which the second is 0. */
static eco_term_id divides_integers(eco_compiler *compiler, const eco_branch *path, eco_symbol a,
                                    eco_symbol b) {
    eco_term_id integer = eco_and(compiler, a->integer, b->integer);
    eco_term_id zero = eco_binary(compiler, DO_EQUAL, b->node, ECO_ZERO);
    eco_doubt(compiler, path, eco_and(compiler, integer, zero));
    return integer;
}

/* A division by a constant 0 leaves no number, but its sites are doubtful already. */
static eco_symbol quotient_or_rest(eco_compiler *compiler, const eco_branch *path, eco_term_id node,
                                   eco_term_id integer, double bound) {
    double fixed = 0;
    bool undefined = eco_is_constant(compiler, node, &fixed) && !isfinite(fixed);
    return eco_checked_number(compiler, path, node, undefined ? ECO_NEVER : integer, bound);
}

eco_symbol eco_remainder(eco_compiler *compiler, const eco_branch *path, eco_symbol a,
                         eco_symbol b) {
    eco_term_id integer = divides_integers(compiler, path, a, b);
    eco_term_id rest = eco_binary(compiler, DO_REMAINDER, a->node, b->node);
    return quotient_or_rest(compiler, path, rest, integer, b->bound);
}

/* As fmod, but with the sign of the divisor. */
static eco_symbol modulo(eco_compiler *compiler, const eco_branch *path, eco_symbol a,
                         eco_symbol b) {
    eco_symbol_data result = *eco_remainder(compiler, path, a, b);
    eco_term_id pair[] = {result.node, b->node};
    eco_term_id opposed = ECO_NEVER;
    for (int i = 0; i < 2; i++) {
        eco_term_id below = eco_binary(compiler, DO_LESS, pair[i], ECO_ZERO);
        eco_term_id above = eco_binary(compiler, DO_LESS, ECO_ZERO, pair[1 - i]);
        opposed = eco_or(compiler, opposed, eco_and(compiler, below, above));
    }
    eco_term_id moved = eco_binary(compiler, DO_ADD, result.node, b->node);
    return make_number(compiler, eco_term_select(compiler, opposed, moved, result.node),
                       result.integer, b->bound);
}

static eco_symbol power(eco_compiler *compiler, const eco_branch *path, eco_symbol a,
                        eco_symbol b) {
    bool second_half = b->kind == ECO_SYMBOL_EXPONENT;
    if (!eco_expect_number(compiler, path, second_half ? a : b)) {
        return NULL;
    }
    return second_half ? eco_float(compiler, eco_binary(compiler, DO_POW, a->node, b->node))
                       : eco_symbol_new(compiler, (eco_symbol_data){ECO_SYMBOL_EXPONENT, b->node});
}

/* No sum or difference of integers is -0, so small ones need no check. */
static eco_symbol sum(eco_compiler *compiler, const eco_branch *path, eco_operation operation,
                      eco_symbol a, eco_symbol b) {
    eco_term_id node = eco_binary(compiler, operation, a->node, b->node);
    eco_symbol checked = eco_checked_number(
        compiler, path, node, eco_and(compiler, a->integer, b->integer), a->bound + b->bound);
    return make_number(compiler, node, checked->integer, checked->bound);
}

eco_symbol eco_arithmetic(eco_compiler *compiler, const eco_branch *path, eco_opcode opcode,
                          eco_symbol a, eco_symbol b) {
    if (opcode == OP_POW) {
        return power(compiler, path, a, b);
    }
    if (!eco_expect_number(compiler, path, a) || !eco_expect_number(compiler, path, b)) {
        return NULL;
    }
    if (opcode == OP_ADD || opcode == OP_SUB) {
        return sum(compiler, path, opcode == OP_ADD ? DO_ADD : DO_SUBTRACT, a, b);
    }
    if (opcode == OP_MUL) {
        eco_term_id product = eco_binary(compiler, DO_MULTIPLY, a->node, b->node);
        return eco_checked_number(compiler, path, product,
                                  eco_and(compiler, a->integer, b->integer), a->bound * b->bound);
    }
    if (opcode == OP_MOD) {
        return modulo(compiler, path, a, b);
    }
    eco_term_id quotient = eco_binary(compiler, DO_DIVIDE, a->node, b->node);
    if (opcode == OP_DIV) {
        return eco_float(compiler, quotient);
    }
    eco_term_id integer = divides_integers(compiler, path, a, b);
    return quotient_or_rest(compiler, path, eco_unary(compiler, DO_FLOOR, quotient), integer,
                            a->bound);
}

static const char *fixed_text(eco_compiler *compiler, eco_symbol symbol) {
    int64_t integer = 0;
    if (eco_is_fixed_integer(compiler, symbol, &integer)) {
        char *digits = ECO_NEW(compiler, char, 24);
        (void)snprintf(digits, 24, "%" PRId64, integer);
        return digits;
    }
    const eco_datum *string = &symbol->datum;
    if (!eco_is_frozen(symbol, ECO_DATUM_STRING) || string->size > LONGEST_TEXT ||
        strlen(string->text) != string->size) {
        eco_obstruct(compiler, "it joins something other than short, fixed strings and integers");
    }
    return string->text;
}

eco_symbol eco_concatenate(eco_compiler *compiler, eco_symbol a, eco_symbol b) {
    const char *first = fixed_text(compiler, a);
    const char *second = fixed_text(compiler, b);
    char *joined = ECO_NEW(compiler, char, strlen(first) + strlen(second) + 1);
    stpcpy(stpcpy(joined, first), second);
    eco_datum datum = eco_datum_of_text(joined);
    return eco_symbol_of(compiler, &datum);
}
