/* Runs a vector program. The loops are plain, and the compiler vectorises them for each level. */
#include "script/program.h"

/* A constant has a stride of 0, which repeats its one block. */
typedef struct operand {
    const double *values;
    size_t stride;
} operand;

ECO_INLINE operand find_operand(const eco_program_run *run, int index) {
    return index < 0 ? (operand){run->program->constants + (size_t)(-1 - index) * ECO_BLOCK, 0}
                     : (operand){run->slots + (size_t)index * ECO_CHUNK_SITES, ECO_BLOCK};
}

ECO_INLINE double operand_value(const operand *in, int which, int constants, size_t block,
                                size_t i) {
    return constants >> which & 1 ? in[which].values[0]
                                  : in[which].values[block * in[which].stride + i];
}

ECO_INLINE bool is_lengthy(eco_operation operation) {
    return (operation >= DO_POW && operation <= DO_ATAN2) || operation == DO_REMAINDER;
}

/* The inner loop has a fixed length, and so becomes a few vector instructions in a row. Each bit of
 * `constants` keeps an operand in a register. Loads set the pace of a light step, and most have a
 * constant: a factor, or a limit and a fixed result. */
#define DEFINE_KERNEL(name, operands, value) \
    ECO_INLINE void blocks_##name(double *restrict out, const operand *given, size_t blocks, \
                                  int constants) { \
        const operand in[ECO_OPERANDS] = {given[0], given[1], given[2], given[3]}; \
        for (size_t block = 0; block < blocks; block++) { \
            for (size_t i = 0; i < ECO_BLOCK; i++) { \
                double a = operand_value(in, 0, constants, block, i); \
                double b = operand_value(in, 1, constants, block, i); \
                double c = operand_value(in, 2, constants, block, i); \
                double d = operand_value(in, 3, constants, block, i); \
                (void)b, (void)c, (void)d; \
                out[block * ECO_BLOCK + i] = value; \
            } \
        } \
    } \
    static void run_##name(double *restrict out, const operand *in, size_t blocks) { \
        bool light = (operands) > 1 && !is_lengthy(DO_##name); \
        bool usual = light && ((operands) < 4 || in[2].stride == 0); \
        int result = (operands) == 4 ? 4 : 0; \
        if (usual && in[0].stride == 0) { \
            blocks_##name(out, in, blocks, 1 | result); \
        } else if (usual && in[1].stride == 0) { \
            blocks_##name(out, in, blocks, 2 | result); \
        } else { \
            blocks_##name(out, in, blocks, 0); \
        } \
    }

/* fmod, or NaN where this is not sure of it. The divisor is cut in two, so that both products with
 * a quotient of 26 bits are exact, and with them the differences. */
ECO_INLINE double quick_remainder(double dividend, double divisor) {
    double size = fabs(dividend);
    double step = fabs(divisor);
    double quotient = floor(size / step);
    double head = eco_leading_bits(step, 26);
    double rest = (size - quotient * head) - quotient * (step - head);
    double result = rest >= 0 ? copysign(rest, dividend) : NAN;
    result = rest < step ? result : NAN;
    result = quotient < 0x1p26 ? result : NAN;
    return step > 0x1p-900 ? result : NAN;
}

ECO_OPERATIONS(DEFINE_KERNEL)
DEFINE_KERNEL(REMAINDER, 2, quick_remainder(a, b))

ECO_INLINE double value_at(operand from, size_t index) {
    return from.values[from.stride > 0 ? index : 0];
}

/* Its top bit is set unless the value is finite, so that many can be tested without a branch. */
ECO_INLINE uint64_t overflow_of(double value) {
    return eco_double_bits(fabs(value)) + (UINT64_C(1) << 52);
}

static void run_exact_remainder(double *out, const operand *in, size_t blocks) {
    run_REMAINDER(out, in, blocks);
    uint64_t overflow = 0;
    for (size_t i = 0; i < blocks * ECO_BLOCK; i++) {
        overflow |= overflow_of(out[i]);
    }
    for (size_t i = 0; overflow >> 63 && i < blocks * ECO_BLOCK; i++) {
        out[i] = isnan(out[i]) ? fmod(value_at(in[0], i), value_at(in[1], i)) : out[i];
    }
}

static void run_look_up(const eco_step *step, double *out, operand indices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double index = value_at(indices, i);
        const eco_datum *entry =
            &step->table[index >= 0 && index < (double)step->index ? (int64_t)index : 0];
        double number = entry->kind == ECO_DATUM_FLOAT ? entry->number : (double)entry->integer;
        out[i] = step->operation == DO_LOOK_UP ? number : (double)entry->kind;
    }
}

static void load_floats(double *restrict out, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[i] = values[i];
    }
}

static void load_labels(double *restrict out, const eco_label *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[i] = values[i];
    }
}

static void load_input(const eco_program_run *run, const eco_step *step, double *out, size_t first,
                       size_t count) {
    const eco_routine_call *call = run->call;
    if (step->operation == DO_POSITION) {
        const double *values = step->index == ECO_SITE_X ? call->batch->x : call->batch->z;
        memcpy(out, values + first, count * sizeof *out);
    } else if (step->operation == DO_LABELS) {
        load_labels(out, (const eco_label *)call->layers[step->index] + first, count);
    } else if (step->operation == DO_FIELD) {
        load_floats(out, (const float *)call->layers[step->index] + first, count);
    } else {
        load_floats(out, run->patterns[step->index] + first, count);
    }
    for (size_t i = count; i % ECO_BLOCK != 0; i++) {
        out[i] = out[0];
    }
}

static void run_chunk(const eco_program_run *run, size_t first, size_t count) {
#define NAME_KERNEL(name, operands, value) run_##name,
    static void (*const kernels[])(double *, const operand *,
                                   size_t) = {ECO_OPERATIONS(NAME_KERNEL) run_exact_remainder};
    size_t blocks = (count + ECO_BLOCK - 1) / ECO_BLOCK;
    for (size_t i = 0; i < run->program->step_count; i++) {
        const eco_step *step = &run->program->steps[i];
        double *out = run->slots + (size_t)step->out * ECO_CHUNK_SITES;
        operand in[ECO_OPERANDS];
        for (int j = 0; j < ECO_OPERANDS; j++) {
            in[j] = find_operand(run, step->operands[j]);
        }
        if (step->operation <= DO_REMAINDER) {
            kernels[step->operation](out, in, blocks);
        } else if (step->operation <= DO_LOOK_UP_KIND) {
            run_look_up(step, out, in[0], blocks * ECO_BLOCK);
        } else {
            load_input(run, step, out, first, count);
        }
    }
}

/* Whether all are finite. */
static bool store_result(double *restrict out, operand result, size_t count) {
    if (result.stride == 0) {
        for (size_t i = 0; i < count; i++) {
            out[i] = result.values[0];
        }
        return isfinite(result.values[0]);
    }
    uint64_t overflow = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = result.values[i];
        overflow |= overflow_of(result.values[i]);
    }
    return overflow >> 63 == 0;
}

/* Whether all of the chunk is beyond doubt. */
static bool store_results(const eco_program_run *run, size_t first, size_t count) {
    bool sound = true;
    for (size_t i = 0; i < run->result_count; i++) {
        operand result = find_operand(run, run->program->results[i]);
        sound &= store_result(run->call->results[i] + first, result, count);
    }
    operand doubt = find_operand(run, run->program->doubt);
    size_t doubts = doubt.stride > 0 ? count : 1;
    uint64_t bits = 0;
    for (size_t i = 0; i < doubts; i++) {
        bits |= eco_double_bits(doubt.values[i]);
    }
    return sound && bits == 0;
}

static bool mark_doubts(const eco_program_run *run, size_t first, size_t count, bool any) {
    const eco_routine_call *call = run->call;
    operand doubts = find_operand(run, run->program->doubt);
    for (size_t i = 0; i < count; i++) {
        bool doubt = value_at(doubts, i) != 0;
        for (size_t result = 0; result < run->result_count; result++) {
            doubt |= !isfinite(call->results[result][first + i]);
        }
        if (doubt && (!call->mask || call->mask[first + i])) {
            if (!any) {
                memset(run->doubtful, 0, call->batch->count);
            }
            any = true;
            run->doubtful[first + i] = 1;
        }
    }
    return any;
}

static bool any_allowed(const uint8_t *mask, size_t count) {
    uint8_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= mask[i];
    }
    return bits != 0;
}

bool ECO_SIMD_NAME(eco_program_execute)(const eco_program_run *run) {
    const eco_routine_call *call = run->call;
    bool any = false;
    for (size_t first = 0; first < call->batch->count; first += ECO_CHUNK_SITES) {
        size_t left = call->batch->count - first;
        size_t count = left < ECO_CHUNK_SITES ? left : ECO_CHUNK_SITES;
        if (call->mask && !any_allowed(call->mask + first, count)) {
            continue;
        }
        run_chunk(run, first, count);
        if (!store_results(run, first, count)) {
            any = mark_doubts(run, first, count, any);
        }
    }
    return any;
}
