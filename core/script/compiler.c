#include "script/compiler.h"

enum {
    /* Far below a site's budget, so that the interpreter could not have run out on any path. */
    MOST_STEPS = 100000,
    DEEPEST = 300,
};

void eco_obstruct(eco_compiler *compiler, const char *format, ...) {
    eco_routine *routine = compiler->routine;
    va_list arguments;
    va_start(arguments, format);
    routine->obstacle = eco_arena_vformat(compiler->arena, format, arguments);
    va_end(arguments);
    routine->obstacle_place = eco_place_within(routine->function->origin, compiler->line);
    longjmp(compiler->escape, 1);
}

void *eco_compiler_take(eco_compiler *compiler, eco_arena *arena, size_t count, size_t size) {
    void *memory = eco_arena_clear(arena, count, size);
    if (!memory) {
        longjmp(compiler->escape, 1);
    }
    return memory;
}

void eco_spend(eco_compiler *compiler, int steps) {
    compiler->steps += steps;
    if (compiler->steps > MOST_STEPS) {
        eco_obstruct(compiler, "it is too long once its loops and helpers are written out");
    }
}

void eco_descend(eco_compiler *compiler) {
    if (++compiler->depth > DEEPEST) {
        eco_obstruct(compiler, "a recursion is not of a fixed depth, or is too deep");
    }
}

static eco_term_id result_of(eco_compiler *compiler, const eco_branch *path, eco_symbol symbol) {
    if (symbol->kind == ECO_SYMBOL_NUMBER || symbol->kind == ECO_SYMBOL_TRUTH) {
        return symbol->node;
    }
    if (symbol->kind != ECO_SYMBOL_CHOICE) {
        if (symbol != &eco_nil || compiler->routine->binding.result != ECO_RESULT_SCORE) {
            eco_fail(compiler, path);
        }
        return ECO_ZERO;
    }
    eco_spend(compiler, 1);
    eco_descend(compiler);
    const eco_branch *yes = eco_path_where(compiler, path, symbol->node);
    const eco_branch *no = eco_path_where(compiler, path, eco_not(compiler, symbol->node));
    eco_term_id first = yes ? result_of(compiler, yes, symbol->yes) : ECO_ZERO;
    eco_term_id second = no ? result_of(compiler, no, symbol->no) : first;
    compiler->depth--;
    return eco_term_select(compiler, symbol->node, yes ? first : second, second);
}

static eco_outcome *reverse(eco_outcome *outcomes) {
    eco_outcome *reversed = NULL;
    while (outcomes) {
        eco_outcome *next = outcomes->next;
        outcomes->next = reversed;
        reversed = outcomes;
        outcomes = next;
    }
    return reversed;
}

static void translate(eco_compiler *compiler) {
    static const eco_branch everywhere = {NULL, 0, ECO_ALWAYS, ECO_ALWAYS};
    static const eco_symbol_data site = {ECO_SYMBOL_SITE};
    eco_routine *routine = compiler->routine;
    eco_constant(compiler, 0);
    eco_constant(compiler, 1);
    eco_symbol arguments[] = {&site, eco_symbol_of(compiler, &routine->params)};
    eco_symbol function = eco_symbol_of(compiler, &routine->function->root);
    eco_outcome *outcomes =
        reverse(eco_trace_call(compiler, &everywhere, function, (eco_symbols){2, arguments}));

    eco_term_id results[ECO_MAX_RESULTS] = {0};
    const eco_branch *joined = NULL;
    for (const eco_outcome *outcome = outcomes; outcome; outcome = outcome->next) {
        eco_term_id selector = ECO_ALWAYS;
        joined = joined ? eco_path_join(compiler, outcome->path, joined, &selector) : outcome->path;
        for (int i = 0; i < (int)routine->binding.result_count; i++) {
            eco_term_id result = result_of(compiler, outcome->path, eco_item(outcome->results, i));
            results[i] = eco_term_select(compiler, selector, result, results[i]);
        }
    }
    routine->program = eco_schedule(compiler, results);
}

static void try_to_translate(eco_compiler *compiler) {
    if (setjmp(compiler->escape) == 0) {
        translate(compiler);
    }
}

bool eco_compile(eco_routine *routine, eco_arena *arena, eco_report *report) {
    eco_compiler compiler = {
        .routine = routine, .arena = arena, .scratch = eco_arena_create(), .report = report};
    if (compiler.scratch) {
        try_to_translate(&compiler);
    }
    eco_arena_destroy(compiler.scratch);
    return routine->program || routine->obstacle;
}
