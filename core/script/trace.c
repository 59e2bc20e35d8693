/* Runs bytecode on symbols.
 *
 * A strand is the function's state for the sites of one path. The strand that is earliest in the
 * code always moves next, so that all that will reach an instruction are there, and are merged,
 * before it runs. */
#include "script/compiler.h"

enum {
    SPARE_REGISTERS = 32, /* for calls whose results are not counted in the code */
    MOST_TURNS = 1024,
};

typedef struct strand {
    const eco_branch *path;
    int pc;
    int rank; /* twice the place in the code at which it waits */
    int top;  /* after a call or `...` with open results, the register after them; else 0 */
    /* The registers that a closure has a copy of. The copy is right while they do not change. */
    uint64_t captured[ECO_REGISTERS / 64];
    struct strand *next;
    eco_symbol registers[];
} strand;

typedef struct frame {
    eco_compiler *compiler;
    eco_symbol closure;
    const eco_proto *proto;
    int register_count;
    eco_symbols varargs;
    strand *waiting; /* by rank, and the latest first */
    eco_outcome *outcomes;
    eco_outcome **last_outcome;
} frame;

/* ---- Strands --------------------------------------------------------------------------------- */

static strand *copy_strand(const frame *self, const strand *from, const eco_branch *path) {
    size_t size = sizeof(strand) + (size_t)self->register_count * sizeof(eco_symbol);
    eco_spend(self->compiler, self->register_count / 16);
    strand *copy = eco_compiler_take(self->compiler, self->compiler->scratch, 1, size);
    memcpy(copy, from, size);
    copy->path = path;
    return copy;
}

/* One that jumps back waits at the end of the loop, for the others in the same turn. */
static int rank_of_jump(const frame *self, int from, int to) {
    if (to > from) {
        return 2 * to;
    }
    if (++self->compiler->turns > MOST_TURNS) {
        eco_obstruct(self->compiler,
                     "a loop is not of a fixed length, or loops have more than %d "
                     "turns in all",
                     MOST_TURNS);
    }
    eco_spend(self->compiler, (self->proto->code_count - from) / 64);
    int last = self->proto->code_count - 1;
    while (eco_decode(self->proto, last).target != to) {
        last--;
    }
    return 2 * last + 1;
}

static void go_to(frame *self, strand *moving, int pc) {
    moving->rank = rank_of_jump(self, moving->pc, pc);
    moving->pc = pc;
    strand **link = &self->waiting;
    for (int passed = 1; *link && (*link)->rank < moving->rank; passed++) {
        eco_spend(self->compiler, passed % 64 == 0);
        link = &(*link)->next;
    }
    moving->next = *link;
    *link = moving;
}

static void go_on(frame *self, strand *moving) {
    go_to(self, moving, moving->pc + 1);
}

static void absorb(const frame *self, strand *into, const strand *other) {
    if (into->top != other->top) {
        eco_obstruct(self->compiler, "the number of results of a call varies");
    }
    eco_term_id selector = ECO_NEVER;
    into->path = eco_path_join(self->compiler, other->path, into->path, &selector);
    for (int i = 0; i < self->register_count; i++) {
        into->registers[i] =
            eco_symbol_merge(self->compiler, selector, other->registers[i], into->registers[i]);
    }
    for (size_t i = 0; i < ECO_COUNT(into->captured); i++) {
        into->captured[i] |= other->captured[i];
    }
}

/* The latest come first, since they parted last: so each join undoes one branch. */
static strand *next_strand(frame *self) {
    strand *first = self->waiting;
    for (self->waiting = first->next; self->waiting && self->waiting->rank == first->rank;
         self->waiting = self->waiting->next) {
        absorb(self, first, self->waiting);
    }
    return first;
}

/* Makes a strand each for where `condition` holds and where not. Either may be NULL. */
static void part(const frame *self, strand *whole, eco_term_id condition, strand *sides[2]) {
    const eco_branch *yes = eco_path_where(self->compiler, whole->path, condition);
    const eco_branch *no =
        eco_path_where(self->compiler, whole->path, eco_not(self->compiler, condition));
    sides[0] = yes && no ? copy_strand(self, whole, yes) : yes ? whole : NULL;
    sides[1] = no ? whole : NULL;
    whole->path = no ? no : yes;
}

static void set(const frame *self, strand *at, int index, eco_symbol value) {
    if (index >= self->register_count) {
        eco_obstruct(self->compiler, "a call has too many results");
    }
    if (index < ECO_REGISTERS && at->captured[index / 64] >> index % 64 & 1) {
        eco_obstruct(self->compiler, "a local changes after an inner function has captured it");
    }
    at->registers[index] = value;
}

/* `wanted` is as in the code: one more than their number, or 0 for all. */
static void set_many(const frame *self, strand *at, int first, int wanted, eco_symbols values) {
    int count = wanted > 0 ? wanted - 1 : values.count;
    for (int i = 0; i < count; i++) {
        set(self, at, first + i, eco_item(values, i));
    }
    at->top = wanted > 0 ? 0 : first + count;
}

/* `given` is as `wanted` above. */
static eco_symbols read_many(const strand *at, int first, int given) {
    return (eco_symbols){given > 0 ? given - 1 : at->top - first, &at->registers[first]};
}

/* ---- Values ---------------------------------------------------------------------------------- */

static eco_symbol constant(const frame *self, int index) {
    return eco_symbol_of(self->compiler, &self->proto->constants[index]);
}

static eco_symbol upvalue(const frame *self, int index) {
    eco_symbol closure = self->closure;
    return closure->kind == ECO_SYMBOL_CLOSURE
               ? closure->upvalues[index]
               : eco_symbol_of(self->compiler, &closure->datum.object->values[index]);
}

static eco_symbol upvalue_table(const frame *self, int index) {
    eco_symbol table = upvalue(self, index);
    if (table->kind == ECO_SYMBOL_CHOICE) {
        eco_obstruct(self->compiler, "an inner function indexes a local whose table varies");
    }
    return table;
}

static void make_closure(const frame *self, strand *at, const eco_instruction *now) {
    const eco_proto *proto = &self->proto->children[now->wide_b];
    eco_symbol *upvalues = ECO_NEW(self->compiler, eco_symbol, proto->capture_count);
    eco_symbol closure =
        eco_symbol_new(self->compiler,
                       (eco_symbol_data){ECO_SYMBOL_CLOSURE, .proto = proto, .upvalues = upvalues});
    /* First, since a local function may call itself. */
    set(self, at, now->a, closure);
    for (int i = 0; i < proto->capture_count; i++) {
        int index = proto->captures[i].index;
        bool local = proto->captures[i].in_register;
        upvalues[i] = local ? at->registers[index] : upvalue(self, index);
        at->captured[index / 64] |= (uint64_t)local << index % 64;
    }
}

static eco_symbol make_table(const frame *self, const strand *at) {
    eco_fresh_table *table = ECO_NEW(self->compiler, eco_fresh_table, 1);
    table->path = at->path;
    return eco_symbol_new(self->compiler, (eco_symbol_data){ECO_SYMBOL_TABLE, .table = table});
}

static eco_symbol negate(eco_compiler *compiler, const eco_branch *path, eco_symbol value) {
    if (!eco_expect_number(compiler, path, value)) {
        return NULL;
    }
    return eco_checked_number(compiler, path, eco_unary(compiler, DO_NEGATE, value->node),
                              value->integer, value->bound);
}

static eco_symbol concatenate(eco_compiler *compiler, const eco_symbol *parts, int count) {
    eco_symbol joined = parts[0];
    for (int i = 1; i < count; i++) {
        joined = eco_concatenate(compiler, joined, parts[i]);
    }
    return joined;
}

static eco_symbol load(const frame *self, const strand *at, const eco_instruction *now) {
    eco_compiler *compiler = self->compiler;
    switch (now->opcode) {
    case OP_MOVE:
        return at->registers[now->b];
    case OP_LOADI:
        return eco_integer(compiler, now->signed_wide_b);
    case OP_LOADF:
        return eco_float(compiler, eco_constant(compiler, now->signed_wide_b));
    case OP_LOADK:
        return constant(self, now->wide_b);
    case OP_LOADFALSE:
    case OP_LFALSESKIP:
        return eco_truth(compiler, ECO_NEVER);
    case OP_LOADTRUE:
        return eco_truth(compiler, ECO_ALWAYS);
    case OP_GETUPVAL:
        return upvalue(self, now->b);
    case OP_NEWTABLE:
        return make_table(self, at);
    case OP_TBC:
    case OP_LOADKX:
        eco_obstruct(compiler, "it has a <close> variable, or a great many constants");
    default:
        eco_obstruct(compiler, "it uses a bitwise operator");
    }
}

/* What an instruction puts in its register A; NULL if it raises an error. */
static eco_symbol evaluate(const frame *self, const strand *at, const eco_instruction *now) {
    eco_compiler *compiler = self->compiler;
    const eco_symbol *registers = at->registers;
    const eco_branch *path = at->path;
    eco_opcode opcode = now->opcode;
    if (opcode >= OP_ADD && opcode <= OP_IDIV) {
        return eco_arithmetic(compiler, path, opcode, registers[now->b], registers[now->c]);
    }
    if (opcode >= OP_ADDK && opcode <= OP_IDIVK) {
        return eco_arithmetic(compiler, path, (eco_opcode)(opcode - OP_ADDK + OP_ADD),
                              registers[now->b], constant(self, now->c));
    }
    switch (opcode) {
    case OP_ADDI:
        return eco_arithmetic(compiler, path, OP_ADD, registers[now->b],
                              eco_integer(compiler, now->signed_c));
    case OP_GETTABUP:
        return eco_index(compiler, path, upvalue_table(self, now->b), constant(self, now->c));
    case OP_GETTABLE:
        return eco_index(compiler, path, registers[now->b], registers[now->c]);
    case OP_GETI:
        return eco_index(compiler, path, registers[now->b], eco_integer(compiler, now->c));
    case OP_GETFIELD:
        return eco_index(compiler, path, registers[now->b], constant(self, now->c));
    case OP_SELF:
        return eco_index(compiler, path, registers[now->b],
                         now->k ? constant(self, now->c) : registers[now->c]);
    case OP_UNM:
        return negate(compiler, path, registers[now->b]);
    case OP_NOT:
        return eco_truth(compiler, eco_not(compiler, eco_is_true(registers[now->b])));
    case OP_LEN:
        return eco_integer(compiler, eco_length(compiler, registers[now->b]));
    case OP_CONCAT:
        return concatenate(compiler, &registers[now->a], now->b);
    default:
        return load(self, at, now);
    }
}

/* Whether the value is `error`, and is put in place for a call. Its sites can then be left to the
 * interpreter before the message is made, which seldom compiles. */
static bool starts_error(const frame *self, const strand *at, int target, eco_symbol value) {
    if (!eco_is_frozen(value, ECO_DATUM_BUILTIN) || strcmp(value->datum.text, "error") != 0) {
        return false;
    }
    for (int pc = at->pc + 1; pc < self->proto->code_count; pc++) {
        eco_spend(self->compiler, 1);
        eco_instruction later = eco_decode(self->proto, pc);
        if ((later.opcode == OP_CALL || later.opcode == OP_TAILCALL) && later.a <= target) {
            return later.a == target;
        }
    }
    return false;
}

static void assign(frame *self, strand *at, const eco_instruction *now) {
    eco_symbol value = evaluate(self, at, now);
    if (value && starts_error(self, at, now->a, value)) {
        value = eco_fail(self->compiler, at->path);
    }
    if (!value) {
        return;
    }
    if (now->opcode == OP_SELF) {
        set(self, at, now->a + 1, at->registers[now->b]);
    }
    set(self, at, now->a, value);
    go_to(self, at, now->target >= 0 ? now->target : at->pc + 1);
}

static void store(frame *self, strand *at, const eco_instruction *now) {
    eco_symbol table =
        now->opcode == OP_SETTABUP ? upvalue_table(self, now->a) : at->registers[now->a];
    eco_symbol key = now->opcode == OP_SETTABLE ? at->registers[now->b]
                     : now->opcode == OP_SETI   ? eco_integer(self->compiler, now->b)
                                                : constant(self, now->b);
    eco_symbol value = now->k ? constant(self, now->c) : at->registers[now->c];
    if (eco_store(self->compiler, at->path, table, key, value)) {
        go_on(self, at);
    }
}

static void store_list(frame *self, strand *at, const eco_instruction *now) {
    eco_symbols items = read_many(at, now->a + 1, now->b > 0 ? now->b + 1 : 0);
    int before = now->c + (now->k ? eco_decode(self->proto, at->pc + 1).wide_a * 256 : 0);
    for (int i = 0; i < items.count; i++) {
        eco_store(self->compiler, at->path, at->registers[now->a],
                  eco_integer(self->compiler, before + i + 1), items.items[i]);
    }
    at->top = 0;
    go_on(self, at);
}

/* ---- Control --------------------------------------------------------------------------------- */

/* False if the test raises an error. */
static bool find_condition(const frame *self, const strand *at, const eco_instruction *now,
                           eco_term_id *condition) {
    eco_compiler *compiler = self->compiler;
    eco_opcode opcode = now->opcode;
    if (opcode == OP_TEST || opcode == OP_TESTSET) {
        *condition = eco_is_true(at->registers[opcode == OP_TEST ? now->a : now->b]);
        return true;
    }
    eco_symbol a = at->registers[now->a];
    eco_symbol b = opcode <= OP_LE    ? at->registers[now->b]
                   : opcode == OP_EQK ? constant(self, now->b)
                                      : eco_integer(compiler, now->signed_b);
    if (opcode == OP_EQ || opcode == OP_EQK || opcode == OP_EQI) {
        *condition = eco_equal(compiler, a, b);
        return true;
    }
    if (!eco_expect_number(compiler, at->path, a) || !eco_expect_number(compiler, at->path, b)) {
        return false;
    }
    bool strict = opcode == OP_LT || opcode == OP_LTI || opcode == OP_GTI;
    bool turned = opcode == OP_GTI || opcode == OP_GEI;
    *condition = eco_binary(compiler, strict ? DO_LESS : DO_AT_MOST, (turned ? b : a)->node,
                            (turned ? a : b)->node);
    return true;
}

/* The jump that follows a test is taken where the condition is as `k` says, and else skipped. */
static void branch(frame *self, strand *at, const eco_instruction *now) {
    eco_term_id condition = ECO_NEVER;
    if (!find_condition(self, at, now, &condition)) {
        return;
    }
    strand *sides[2];
    part(self, at, now->k ? condition : eco_not(self->compiler, condition), sides);
    if (sides[0] && now->opcode == OP_TESTSET) {
        set(self, sides[0], now->a, sides[0]->registers[now->b]);
    }
    for (int i = 0; i < 2; i++) {
        if (sides[i]) {
            go_to(self, sides[i], sides[i]->pc + 1 + i);
        }
    }
}

static double loop_number(const frame *self, eco_symbol symbol) {
    double number = 0;
    if (symbol->kind != ECO_SYMBOL_NUMBER || symbol->integer > ECO_ALWAYS ||
        !eco_is_constant(self->compiler, symbol->node, &number) || isnan(number)) {
        eco_obstruct(self->compiler, "the start, end or step of a loop varies");
    }
    return number;
}

/* Registers A to A + 3 hold the counter, the end, the step and the script's variable. */
static void count(frame *self, strand *at, const eco_instruction *now) {
    eco_compiler *compiler = self->compiler;
    const eco_symbol *loop = &at->registers[now->a];
    bool starts = now->opcode == OP_FORPREP;
    double step = loop_number(self, loop[2]);
    double end = loop_number(self, loop[1]);
    double value = loop_number(self, loop[0]);
    value = starts ? value : value + step;
    if (step == 0) {
        eco_fail(compiler, at->path);
        return;
    }
    bool within = step > 0 ? value <= end : end <= value;
    if (within) {
        bool whole = loop[0]->integer == ECO_ALWAYS && loop[2]->integer == ECO_ALWAYS;
        eco_symbol counter = whole ? eco_integer(compiler, (int64_t)value)
                                   : eco_float(compiler, eco_constant(compiler, value));
        set(self, at, now->a, counter);
        set(self, at, now->a + 3, counter);
    }
    go_to(self, at, within == starts ? at->pc + 1 : now->target);
}

static void iterate(frame *self, strand *at, const eco_instruction *now) {
    if (now->opcode == OP_TFORPREP && at->registers[now->a + 3] != &eco_nil) {
        eco_obstruct(self->compiler, "a loop has a closing value");
    }
    bool again = now->opcode == OP_TFORLOOP && at->registers[now->a + 4] != &eco_nil;
    if (again) {
        set(self, at, now->a + 2, at->registers[now->a + 4]);
    }
    go_to(self, at, again || now->opcode == OP_TFORPREP ? now->target : at->pc + 1);
}

static void add_outcomes(frame *self, eco_outcome *outcomes) {
    *self->last_outcome = outcomes;
    while (*self->last_outcome) {
        self->last_outcome = &(*self->last_outcome)->next;
    }
}

static eco_outcome *make_outcome(eco_compiler *compiler, const eco_branch *path,
                                 eco_symbols results) {
    eco_outcome *outcome = ECO_NEW(compiler, eco_outcome, 1);
    *outcome = (eco_outcome){path, results};
    return outcome;
}

static void call(frame *self, strand *at, const eco_instruction *now) {
    bool iterates = now->opcode == OP_TFORCALL;
    eco_symbol callee = at->registers[now->a];
    /* Lua's iterator for `pairs` has a state, which shows if it is used outside its loop. */
    if (eco_is_frozen(callee, ECO_DATUM_BUILTIN) && strcmp(callee->datum.text, "pairs") == 0) {
        eco_instruction next = eco_decode(self->proto, at->pc + 1);
        if (next.opcode != OP_TFORPREP || next.a != now->a || now->c < 4) {
            eco_obstruct(self->compiler, "it calls pairs outside a `for`");
        }
    }
    eco_outcome *outcomes = eco_trace_call(self->compiler, at->path, callee,
                                           read_many(at, now->a + 1, iterates ? 3 : now->b));
    if (now->opcode == OP_TAILCALL) {
        add_outcomes(self, outcomes);
        return;
    }
    self->compiler->line = self->proto->lines[at->pc];
    for (const eco_outcome *outcome = outcomes; outcome; outcome = outcome->next) {
        strand *after = copy_strand(self, at, outcome->path);
        set_many(self, after, now->a + (iterates ? 4 : 0), now->c + iterates, outcome->results);
        go_on(self, after);
    }
}

static void close_upvalues(strand *at, int first) {
    for (int i = first; i < ECO_REGISTERS; i++) {
        at->captured[i / 64] &= ~(UINT64_C(1) << i % 64);
    }
}

static void dispatch(frame *self, strand *at, const eco_instruction *now) {
    eco_opcode opcode = now->opcode;
    if (opcode >= OP_EQ && opcode <= OP_TESTSET) {
        branch(self, at, now);
    } else if (opcode >= OP_SETTABUP && opcode <= OP_SETFIELD) {
        store(self, at, now);
    } else if (opcode == OP_SETLIST) {
        store_list(self, at, now);
    } else if (opcode == OP_CALL || opcode == OP_TAILCALL || opcode == OP_TFORCALL) {
        call(self, at, now);
    } else if (opcode >= OP_RETURN && opcode <= OP_RETURN1) {
        int given = opcode == OP_RETURN ? now->b : 1 + (opcode == OP_RETURN1);
        add_outcomes(self, make_outcome(self->compiler, at->path, read_many(at, now->a, given)));
    } else if (opcode == OP_FORPREP || opcode == OP_FORLOOP) {
        count(self, at, now);
    } else if (opcode == OP_TFORPREP || opcode == OP_TFORLOOP) {
        iterate(self, at, now);
    } else if (opcode == OP_JMP) {
        go_to(self, at, now->target);
    } else if (opcode == OP_LOADNIL || opcode == OP_VARARG) {
        set_many(self, at, now->a, opcode == OP_VARARG ? now->c : now->b + 2,
                 opcode == OP_VARARG ? self->varargs : (eco_symbols){0});
        go_on(self, at);
    } else if (opcode == OP_CLOSURE) {
        make_closure(self, at, now);
        go_on(self, at);
    } else if (opcode == OP_CLOSE) {
        close_upvalues(at, now->a);
        go_on(self, at);
    } else if ((opcode >= OP_MMBIN && opcode <= OP_MMBINK) || opcode >= OP_VARARGPREP) {
        go_on(self, at);
    } else {
        assign(self, at, now);
    }
}

/* ---- Choices --------------------------------------------------------------------------------- */

static int choice_among(const strand *at, int first, int count) {
    for (int i = first; i < first + count; i++) {
        if (at->registers[i]->kind == ECO_SYMBOL_CHOICE) {
            return i;
        }
    }
    return -1;
}

static int choice_of_two(const strand *at, int first, int second) {
    return choice_among(at, first, 1) >= 0 ? first : choice_among(at, second, 1);
}

/* A register whose type matters to the instruction, but varies; or -1. */
static int find_choice(const strand *at, const eco_instruction *now) {
    eco_opcode opcode = now->opcode;
    if (opcode == OP_GETTABLE || (opcode >= OP_ADD && opcode <= OP_SHR) ||
        (opcode == OP_SELF && !now->k)) {
        return choice_of_two(at, now->b, now->c);
    }
    if (opcode == OP_SETTABLE || (opcode >= OP_EQ && opcode <= OP_LE)) {
        return choice_of_two(at, now->a, now->b);
    }
    if (opcode == OP_GETI || opcode == OP_GETFIELD || (opcode >= OP_SELF && opcode <= OP_SHLI) ||
        (opcode >= OP_UNM && opcode <= OP_LEN) || opcode == OP_TESTSET) {
        return choice_among(at, now->b, 1);
    }
    if (opcode == OP_SETI || opcode == OP_SETFIELD || (opcode >= OP_EQK && opcode <= OP_TEST)) {
        return choice_among(at, now->a, 1);
    }
    if (opcode == OP_CALL || opcode == OP_TAILCALL || opcode == OP_TFORCALL) {
        int arguments = read_many(at, now->a + 1, opcode == OP_TFORCALL ? 3 : now->b).count;
        bool builtin = eco_is_frozen(at->registers[now->a], ECO_DATUM_BUILTIN);
        return choice_among(at, now->a, 1 + (builtin ? arguments : 0));
    }
    if (opcode == OP_TFORLOOP) {
        return choice_among(at, now->a + 4, 1);
    }
    return opcode == OP_CONCAT ? choice_among(at, now->a, now->b) : -1;
}

/* An instruction that meets a choice runs once for each side of it. */
static void execute(frame *self, strand *at, const eco_instruction *now) {
    eco_compiler *compiler = self->compiler;
    compiler->line = self->proto->lines[at->pc];
    eco_spend(compiler, 1);
    int index = find_choice(at, now);
    if (index < 0) {
        dispatch(self, at, now);
        return;
    }
    eco_symbol choice = at->registers[index];
    strand *sides[2];
    part(self, at, choice->node, sides);
    eco_descend(compiler);
    for (int i = 0; i < 2; i++) {
        if (sides[i]) {
            sides[i]->registers[index] = i == 0 ? choice->yes : choice->no;
            execute(self, sides[i], now);
        }
    }
    compiler->depth--;
}

static eco_outcome *trace_closure(eco_compiler *compiler, const eco_branch *path,
                                  eco_symbol closure, eco_symbols arguments) {
    const eco_proto *proto = closure->proto ? closure->proto : closure->datum.object->proto;
    if (eco_written_capture(proto)) {
        eco_obstruct(compiler, "an inner function sets a local of an outer one");
    }
    frame self = {compiler, closure, proto, proto->register_count + SPARE_REGISTERS};
    self.last_outcome = &self.outcomes;
    int named = proto->parameter_count;
    if (arguments.count > named) {
        self.varargs = (eco_symbols){arguments.count - named, arguments.items + named};
    }
    size_t size = sizeof(strand) + (size_t)self.register_count * sizeof(eco_symbol);
    eco_spend(compiler, self.register_count / 16);
    self.waiting = eco_compiler_take(compiler, compiler->scratch, 1, size);
    self.waiting->path = path;
    for (int i = 0; i < self.register_count; i++) {
        self.waiting->registers[i] = i < named ? eco_item(arguments, i) : &eco_nil;
    }
    eco_descend(compiler);
    while (self.waiting) {
        strand *at = next_strand(&self);
        eco_instruction now = eco_decode(proto, at->pc);
        execute(&self, at, &now);
    }
    compiler->depth--;
    return self.outcomes;
}

eco_outcome *eco_trace_call(eco_compiler *compiler, const eco_branch *path, eco_symbol callee,
                            eco_symbols arguments) {
    if (callee->kind == ECO_SYMBOL_CLOSURE || eco_is_frozen(callee, ECO_DATUM_CLOSURE)) {
        return trace_closure(compiler, path, callee, arguments);
    }
    eco_symbols results = {0};
    if (!eco_is_frozen(callee, ECO_DATUM_BUILTIN)) {
        eco_fail(compiler, path);
        return NULL;
    }
    return eco_call_builtin(compiler, path, callee->datum.text, arguments, &results)
               ? make_outcome(compiler, path, results)
               : NULL;
}
