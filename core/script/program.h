/* A compiled function: straight-line operations, each run over a chunk of sites at a time.
 *
 * Every value is a double. Truth is 1 or 0, and a label is its index. Both sides of each branch are
 * computed, and one is selected. Sites at which the result might not be the interpreter's, as where
 * Lua would raise an error, are marked as doubtful, and the interpreter runs for those. */
#ifndef ECO_SCRIPT_PROGRAM_H
#define ECO_SCRIPT_PROGRAM_H

#include "base/levels.h"
#include "base/maths_inline.h"
#include "script/routine.h"
#include "script/site.h"

/* Each operation, the number of its operands, and its value for operands a to d. */
#define ECO_OPERATIONS(X) \
    X(ADD, 2, a + b) \
    X(SUBTRACT, 2, a - b) \
    X(MULTIPLY, 2, (a) * (b)) \
    X(DIVIDE, 2, a / b) \
    X(NEGATE, 1, -a) \
    X(ABS, 1, fabs(a)) \
    X(FLOOR, 1, floor(a)) \
    X(SQRT, 1, sqrt(a)) \
    X(MIN, 2, b < a ? b : a) \
    X(MAX, 2, a < b ? b : a) \
    X(POW, 2, eco_pow_inline(a, b)) \
    X(EXP, 1, eco_exp_inline(a)) \
    X(LOG, 1, eco_log_inline(a)) \
    X(SIN, 1, eco_sin_inline(a)) \
    X(COS, 1, eco_cos_inline(a)) \
    X(TAN, 1, eco_tan_inline(a)) \
    X(ASIN, 1, eco_asin_inline(a)) \
    X(ACOS, 1, eco_acos_inline(a)) \
    X(ATAN2, 2, eco_atan2_inline(a, b)) \
    X(LESS, 2, a < b ? 1.0 : 0.0) \
    X(AT_MOST, 2, a <= b ? 1.0 : 0.0) \
    X(EQUAL, 2, a == b ? 1.0 : 0.0) \
    X(OUTSIDE, 2, fabs(a) < b ? 0.0 : 1.0) \
    X(NOT, 1, 1 - a) \
    X(AND, 2, (a) * (b)) \
    X(NEITHER, 2, a + b == 0 ? 1.0 : 0.0) \
    X(SELECT, 3, a != 0 ? b : c) \
    X(IF_LESS, 4, a < b ? c : d) \
    X(IF_AT_MOST, 4, a <= b ? c : d) \
    X(IF_EQUAL, 4, a == b ? c : d)

typedef enum eco_operation {
#define ECO_NAME_OPERATION(name, operands, value) DO_##name,
    ECO_OPERATIONS(ECO_NAME_OPERATION)
#undef ECO_NAME_OPERATION
        DO_REMAINDER, /* fmod(a, b) */
    DO_LOOK_UP,       /* the number at index a of `table`; any number if there is none */
    DO_LOOK_UP_KIND,  /* the eco_datum_kind there */
    DO_CONSTANT,
    DO_POSITION, /* x or z, by `index` */
    DO_FIELD,    /* the layer `index` */
    DO_LABELS,
    DO_PATTERN /* result `index % 2` of the pattern `index / 2` */
} eco_operation;

enum {
    ECO_OPERANDS = 4,
    ECO_BLOCK = 32,        /* sites; a constant is stored as one block */
    ECO_CHUNK_SITES = 256, /* so that a dozen live values stay in the first cache */
};

/* Operands from 0 up are slots in scratch; below that, -1 is the first constant. */
typedef struct eco_step {
    eco_operation operation;
    int out;
    int operands[ECO_OPERANDS];
    size_t index; /* for a look-up, the length of `table` */
    const eco_datum *table;
} eco_step;

struct eco_vector_program {
    size_t step_count;
    const eco_step *steps;
    size_t slot_count;
    const double *constants;
    size_t pattern_count;
    const eco_pattern *patterns;
    int results[ECO_MAX_RESULTS];
    int doubt;
};

/* Sets the routine's program, or else its obstacle. False when out of memory. */
bool eco_compile(eco_routine *routine, eco_arena *arena, eco_report *report);

typedef struct eco_program_run {
    const eco_vector_program *program;
    size_t result_count;
    const eco_routine_call *call;
    const float *const *patterns; /* two results for each */
    double *slots;
    uint8_t *doubtful; /* a byte for each site, cleared and set only once one is doubtful */
} eco_program_run;

/* Whether any site that the mask allows is doubtful or has a result that is not finite. */
ECO_SIMD_DECLARE(bool, eco_program_execute, (const eco_program_run *run));

#endif
