/* The compiler from frozen functions to vector programs.
 *
 * It runs a function's bytecode on symbols instead of numbers (trace.c). A branch on the site
 * splits the run in two, and where the two meet again their values are merged with selects, so
 * helpers are inlined and loops unrolled. What it computes becomes a graph in which constants are
 * folded and equal parts shared (graph.c), and the graph becomes steps (schedule.c). */
#ifndef ECO_SCRIPT_COMPILER_H
#define ECO_SCRIPT_COMPILER_H

#include "script/bytecode.h"
#include "script/program.h"

#include <setjmp.h>

/* An index into the graph. A node's operands come before it. */
typedef int eco_term_id;

enum { ECO_ZERO, ECO_ONE, ECO_NEVER = ECO_ZERO, ECO_ALWAYS = ECO_ONE };

typedef struct eco_term {
    eco_operation operation;
    eco_term_id operands[ECO_OPERANDS]; /* ECO_ZERO where unused */
    double constant;
    size_t index; /* these two as in eco_step */
    const eco_datum *table;
} eco_term;

enum { ECO_MAX_PATTERNS = 128 };

typedef struct eco_compiler {
    eco_routine *routine;
    eco_arena *arena;   /* the routine's */
    eco_arena *scratch; /* gone when the compiler is done */
    eco_report *report; /* for warnings */
    jmp_buf escape;
    int line;
    int steps;
    int turns; /* of loops */
    int depth;

    int term_count;
    eco_term *terms;
    size_t bucket_count;
    eco_term_id *buckets; /* a hash table of nodes plus 1 */
    size_t pattern_count;
    eco_pattern patterns[ECO_MAX_PATTERNS];
    eco_term_id doubt;
} eco_compiler;

/* Gives up, with words that can follow "because". */
_Noreturn void eco_obstruct(eco_compiler *compiler, const char *format, ...) ECO_PRINTF(2, 3);
/* Cleared memory. Gives up if there is none. */
void *eco_compiler_take(eco_compiler *compiler, eco_arena *arena, size_t count, size_t size);
#define ECO_NEW(compiler, type, count) \
    ((type *)eco_compiler_take((compiler), (compiler)->scratch, (size_t)(count), sizeof(type)))
/* Counts work, and gives up if there has been too much. */
void eco_spend(eco_compiler *compiler, int steps);
/* Before each recursion; `depth` is lowered after it. */
void eco_descend(eco_compiler *compiler);

/* ---- The graph ------------------------------------------------------------------------------- */

int eco_operand_count(eco_operation operation);
eco_term_id eco_intern(eco_compiler *compiler, eco_term term);
eco_term_id eco_constant(eco_compiler *compiler, double number);
bool eco_is_constant(const eco_compiler *compiler, eco_term_id node, double *number);
eco_term_id eco_unary(eco_compiler *compiler, eco_operation operation, eco_term_id a);
eco_term_id eco_binary(eco_compiler *compiler, eco_operation operation, eco_term_id a,
                       eco_term_id b);
eco_term_id eco_not(eco_compiler *compiler, eco_term_id a);
eco_term_id eco_and(eco_compiler *compiler, eco_term_id a, eco_term_id b);
eco_term_id eco_or(eco_compiler *compiler, eco_term_id a, eco_term_id b);
eco_term_id eco_term_select(eco_compiler *compiler, eco_term_id condition, eco_term_id yes,
                            eco_term_id no);

const eco_vector_program *eco_schedule(eco_compiler *compiler, const eco_term_id *results);

/* The sites that reach some place in the code: those at which every condition from here up holds.
 * The root has no condition. */
typedef struct eco_branch {
    const struct eco_branch *parent;
    int length;
    eco_term_id condition;
    eco_term_id whole;
} eco_branch;

/* NULL if no site can be on it. */
const eco_branch *eco_path_where(eco_compiler *compiler, const eco_branch *path,
                                 eco_term_id condition);
/* Returns what the two share, and sets `rests` to what each adds to that. */
const eco_branch *eco_path_split(eco_compiler *compiler, const eco_branch *first,
                                 const eco_branch *second, eco_term_id rests[2]);
/* Makes one path of two that share no site. `*selector` tells the sites of the first. */
const eco_branch *eco_path_join(eco_compiler *compiler, const eco_branch *first,
                                const eco_branch *second, eco_term_id *selector);
/* Leaves to the interpreter the sites on `path` at which `condition` holds. */
void eco_doubt(eco_compiler *compiler, const eco_branch *path, eco_term_id condition);

/* ---- Symbols --------------------------------------------------------------------------------- */

typedef enum eco_symbol_kind {
    ECO_SYMBOL_FROZEN,   /* `datum`, which is no number or boolean */
    ECO_SYMBOL_NUMBER,   /* `node`; an integer where `integer` holds, and then within `bound` */
    ECO_SYMBOL_TRUTH,    /* `node` */
    ECO_SYMBOL_LABEL,    /* the name that `node` indexes in `labels` */
    ECO_SYMBOL_EXPONENT, /* `node`, between the halves of a power: see source.c */
    ECO_SYMBOL_SITE,
    ECO_SYMBOL_TABLE,   /* `table`, made by the function */
    ECO_SYMBOL_CLOSURE, /* `proto` and `upvalues`, made by the function */
    ECO_SYMBOL_CHOICE /* `yes` where `node` holds, else `no`. Only an outermost `yes` is a number */
} eco_symbol_kind;

/* A Lua value at every site. */
typedef const struct eco_symbol_data *eco_symbol;

typedef struct eco_fresh_entry {
    eco_symbol key;
    eco_symbol value;
    struct eco_fresh_entry *next;
} eco_fresh_entry;

typedef struct eco_fresh_table {
    const eco_branch *path; /* where it was made */
    eco_fresh_entry *entries;
} eco_fresh_table;

typedef struct eco_symbol_data {
    eco_symbol_kind kind;
    eco_term_id node;
    eco_term_id integer;
    double bound;
    eco_datum datum;
    const eco_labels *labels;
    eco_fresh_table *table;
    const eco_proto *proto;
    const eco_symbol *upvalues;
    eco_symbol yes;
    eco_symbol no;
} eco_symbol_data;

/* Integers are held as doubles, which is exact for them and their sums below this size. */
#define ECO_INTEGER_LIMIT 0x1p52

extern const eco_symbol_data eco_nil;

eco_symbol eco_symbol_new(eco_compiler *compiler, eco_symbol_data data);
eco_symbol eco_symbol_of(eco_compiler *compiler, const eco_datum *datum);
eco_symbol eco_float(eco_compiler *compiler, eco_term_id node);
eco_symbol eco_integer(eco_compiler *compiler, int64_t integer);
eco_symbol eco_truth(eco_compiler *compiler, eco_term_id node);
eco_symbol eco_builtin_symbol(eco_compiler *compiler, const char *name);
/* A number that is an integer where `integer` holds. There it must be small enough, and not -0. */
eco_symbol eco_checked_number(eco_compiler *compiler, const eco_branch *path, eco_term_id node,
                              eco_term_id integer, double bound);
eco_symbol eco_symbol_merge(eco_compiler *compiler, eco_term_id condition, eco_symbol yes,
                            eco_symbol no);

bool eco_is_frozen(eco_symbol symbol, eco_datum_kind kind);
/* Whether it is one and the same integer at every site. */
bool eco_is_fixed_integer(const eco_compiler *compiler, eco_symbol symbol, int64_t *integer);

/* The operands of what follows are never choices. Where Lua would raise an error, the sites of
 * `path` become doubtful, and the result is NULL or false. */

eco_symbol eco_fail(eco_compiler *compiler, const eco_branch *path);
bool eco_expect_number(eco_compiler *compiler, const eco_branch *path, eco_symbol symbol);
eco_term_id eco_is_true(eco_symbol symbol);
eco_term_id eco_equal(eco_compiler *compiler, eco_symbol a, eco_symbol b);
/* `opcode` is one from OP_ADD to OP_IDIV. */
eco_symbol eco_arithmetic(eco_compiler *compiler, const eco_branch *path, eco_opcode opcode,
                          eco_symbol a, eco_symbol b);
/* math.fmod, of two numbers. */
eco_symbol eco_remainder(eco_compiler *compiler, const eco_branch *path, eco_symbol a,
                         eco_symbol b);
eco_symbol eco_concatenate(eco_compiler *compiler, eco_symbol a, eco_symbol b);

/* As a table's key. False if it varies between sites, or is a table or a function. */
bool eco_fixed_key(const eco_compiler *compiler, eco_symbol key, eco_datum *datum);
eco_symbol eco_index(eco_compiler *compiler, const eco_branch *path, eco_symbol table,
                     eco_symbol key);
/* `value` may be a choice. */
bool eco_store(eco_compiler *compiler, const eco_branch *path, eco_symbol table, eco_symbol key,
               eco_symbol value);
int64_t eco_length(eco_compiler *compiler, eco_symbol symbol);

/* Arguments or results. */
typedef struct eco_symbols {
    int count;
    const eco_symbol *items;
} eco_symbols;

/* Nil past the last. */
eco_symbol eco_item(eco_symbols list, int index);
bool eco_call_builtin(eco_compiler *compiler, const eco_branch *path, const char *name,
                      eco_symbols arguments, eco_symbols *results);

/* One way in which a call returns. */
typedef struct eco_outcome {
    const eco_branch *path;
    eco_symbols results;
    struct eco_outcome *next;
} eco_outcome;

/* The outcomes of a call, in the order of the code. The arguments of a Lua function may be
 * choices. */
eco_outcome *eco_trace_call(eco_compiler *compiler, const eco_branch *path, eco_symbol callee,
                            eco_symbols arguments);

#endif
