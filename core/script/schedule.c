/* From the graph to steps: only what the results need, in an order that keeps few values alive. */
#include "script/compiler.h"

typedef struct entry {
    eco_term term; /* as it is run */
    int height;    /* the longest chain of operations under it */
    int uses;      /* by steps that are still to come */
    bool placed;
    int place; /* as an operand */
} entry;

typedef struct scheduler {
    eco_compiler *compiler;
    entry *entries;
    eco_vector_program *program;
    eco_step *steps;
    double *constants;
    int constant_count;
    eco_pattern *patterns;
    int *spare_slots;
    int spare_count;
} scheduler;

/* Makes one operation of a select and the comparison that decides it, if it is one. */
static bool fuse(const eco_compiler *compiler, eco_term_id condition, eco_term_id yes,
                 eco_term_id no, eco_term *fused) {
    const eco_term *test = &compiler->terms[condition];
    if (test->operation == DO_NOT) {
        return fuse(compiler, test->operands[0], no, yes, fused);
    }
    if (test->operation < DO_LESS || test->operation > DO_EQUAL) {
        return false;
    }
    *fused = (eco_term){(eco_operation)(test->operation - DO_LESS + DO_IF_LESS),
                        {test->operands[0], test->operands[1], yes, no}};
    return true;
}

/* Takes comparisons and negations into the operation that uses them, which saves their steps. */
static eco_term lower(const eco_compiler *compiler, eco_term term) {
    const eco_term_id *operands = term.operands;
    if (term.operation == DO_SELECT) {
        fuse(compiler, operands[0], operands[1], operands[2], &term);
    }
    if (term.operation != DO_AND || fuse(compiler, operands[0], operands[1], ECO_NEVER, &term) ||
        fuse(compiler, operands[1], operands[0], ECO_NEVER, &term)) {
        return term;
    }
    const eco_term *a = &compiler->terms[term.operands[0]];
    const eco_term *b = &compiler->terms[term.operands[1]];
    if (a->operation == DO_NOT && b->operation == DO_NOT) {
        return (eco_term){DO_NEITHER, {a->operands[0], b->operands[0]}};
    }
    if (a->operation == DO_NOT) {
        return (eco_term){DO_LESS, {a->operands[0], term.operands[1]}};
    }
    return b->operation == DO_NOT ? (eco_term){DO_LESS, {b->operands[0], term.operands[0]}} : term;
}

/* Counts the uses of each node, and makes room for those that have any. */
static void survey(scheduler *self) {
    eco_compiler *compiler = self->compiler;
    entry *entries = self->entries;
    for (int node = 0; node < compiler->term_count; node++) {
        entries[node].term = lower(compiler, compiler->terms[node]);
        for (int i = 0; i < eco_operand_count(entries[node].term.operation); i++) {
            int height = entries[entries[node].term.operands[i]].height + 1;
            entries[node].height = height > entries[node].height ? height : entries[node].height;
        }
    }
    size_t constants = 0;
    size_t steps = 0;
    for (int node = compiler->term_count - 1; node >= 0; node--) {
        const eco_term *term = &entries[node].term;
        if (entries[node].uses > 0) {
            *(term->operation == DO_CONSTANT ? &constants : &steps) += 1;
            for (int i = 0; i < eco_operand_count(term->operation); i++) {
                entries[term->operands[i]].uses++;
            }
        }
    }
    eco_arena *arena = compiler->arena;
    self->steps = eco_compiler_take(compiler, arena, steps, sizeof(eco_step));
    self->constants = eco_compiler_take(compiler, arena, constants * ECO_BLOCK, sizeof(double));
    self->patterns =
        eco_compiler_take(compiler, arena, compiler->pattern_count, sizeof(eco_pattern));
    self->spare_slots = ECO_NEW(compiler, int, steps);
}

/* The program has only the patterns that it reads. */
static size_t keep_pattern(scheduler *self, size_t index) {
    return 2 * eco_pattern_add(self->patterns, &self->program->pattern_count,
                               &self->compiler->patterns[index / 2]) +
           index % 2;
}

static void place_constant(scheduler *self, entry *constant) {
    for (int i = 0; i < ECO_BLOCK; i++) {
        self->constants[self->constant_count * ECO_BLOCK + i] = constant->term.constant;
    }
    constant->place = -1 - self->constant_count++;
}

/* Its slot is taken before its operands' are freed, so that no step writes over what it reads. */
static void place_step(scheduler *self, entry *next) {
    const eco_term *term = &next->term;
    eco_vector_program *program = self->program;
    next->place =
        self->spare_count > 0 ? self->spare_slots[--self->spare_count] : (int)program->slot_count++;
    eco_step *step = &self->steps[program->step_count++];
    *step = (eco_step){term->operation, next->place, {0}, term->index, term->table};
    step->index = term->operation == DO_PATTERN ? keep_pattern(self, term->index) : term->index;
    int count = eco_operand_count(term->operation);
    for (int i = 0; i < ECO_OPERANDS; i++) {
        step->operands[i] = self->entries[term->operands[i < count ? i : 0]].place;
    }
    for (int i = 0; i < count; i++) {
        entry *operand = &self->entries[term->operands[i]];
        if (--operand->uses == 0 && operand->place >= 0) {
            self->spare_slots[self->spare_count++] = operand->place;
        }
    }
}

/* The operand with the longest chain under it, of those that have no place yet; or NULL. */
static entry *next_operand(const scheduler *self, const eco_term *term) {
    entry *best = NULL;
    for (int i = 0; i < eco_operand_count(term->operation); i++) {
        entry *operand = &self->entries[term->operands[i]];
        if (!operand->placed && (!best || operand->height > best->height)) {
            best = operand;
        }
    }
    return best;
}

static int place(scheduler *self, eco_term_id root) {
    entry **stack = ECO_NEW(self->compiler, entry *, self->entries[root].height + 1);
    int count = !self->entries[root].placed;
    stack[0] = &self->entries[root];
    while (count > 0) {
        entry *top = stack[count - 1];
        entry *operand = next_operand(self, &top->term);
        if (operand) {
            stack[count++] = operand;
        } else {
            (top->term.operation == DO_CONSTANT ? place_constant : place_step)(self, top);
            top->placed = true;
            count--;
        }
    }
    return self->entries[root].place;
}

const eco_vector_program *eco_schedule(eco_compiler *compiler, const eco_term_id *results) {
    size_t result_count = compiler->routine->binding.result_count;
    scheduler self = {compiler, ECO_NEW(compiler, entry, compiler->term_count)};
    eco_vector_program *program = eco_compiler_take(compiler, compiler->arena, 1, sizeof *program);
    self.program = program;
    for (size_t i = 0; i < result_count; i++) {
        self.entries[results[i]].uses++;
    }
    self.entries[compiler->doubt].uses++;
    survey(&self);
    for (size_t i = 0; i < result_count; i++) {
        program->results[i] = place(&self, results[i]);
    }
    program->doubt = place(&self, compiler->doubt);
    program->steps = self.steps;
    program->constants = self.constants;
    program->patterns = self.patterns;
    return program;
}
