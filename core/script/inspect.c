/* Reads a frozen function's code, without running it, for the names that it takes from the site and
 * for mistakes that show there.
 *
 * One pass over each function follows the site and the frozen values through the registers, and
 * into the helpers that are called. If the site gets anywhere that the pass cannot follow, or is
 * indexed by something other than a constant, every name in reach becomes an uncertain mention. */
#include "script/bytecode.h"
#include "script/site.h"
#include "script/state.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 40, LONGEST_NAME = 200 };

/* What a register holds: a frozen value, one of the two arguments, or NULL if that is not known. */
typedef const eco_datum *fact;

static const eco_datum the_site = {0};
static const eco_datum the_parameters = {0};

typedef struct inspector {
    lua_State *lua;
    eco_place origin;
    int seen;       /* Lua tables on the stack: what has been visited, */
    int names;      /* from each mention to its line, negative if it is uncertain, */
    int parameters; /* and the same for those of parameters */
    int depth;
    bool escaped;
    bool computed_key; /* some table that may be the site is indexed by a variable */
    bool refused;
} inspector;

typedef struct junction {
    int source; /* the first instruction that jumps forward to here, counting from 1; or 0 */
    bool loops; /* a later one jumps back to here */
} junction;

/* One function, as the pass goes through it. */
typedef struct scan {
    inspector *inspector;
    const eco_proto *proto;
    const fact *upvalues;
    int pc;
    fact facts[ECO_REGISTERS];
    const char *variables[ECO_REGISTERS]; /* the outer local or global that each fact came from */
    int last_write[ECO_REGISTERS]; /* these two count instructions from 1, with 0 for never */
    int written_at[ECO_REGISTERS];
    bool captured[ECO_REGISTERS]; /* a closure that has been passed reads it */
    bool shared[ECO_REGISTERS];   /* a closure sets it */
    junction junctions[];         /* for each instruction */
} scan;

static void refuse(inspector *self, int line, const char *message) {
    self->refused = true;
    eco_error(eco_sandbox_of(self->lua)->report, eco_place_within(self->origin, line), "%s",
              message);
}

/* `name` fills the %s of `format`. */
static void refuse_name(inspector *self, int line, const char *format, const char *name) {
    refuse(self, line, lua_pushfstring(self->lua, format, name));
    lua_pop(self->lua, 1);
}

static void note_name(lua_State *lua, int table, const char *name, int line, bool certain) {
    lua_getfield(lua, table, name);
    lua_Integer known = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    if (known == 0 || (known < 0 && certain)) {
        lua_pushinteger(lua, certain ? line : -line);
        lua_setfield(lua, table, name);
    }
}

static void mention(inspector *self, const eco_datum *name, int line, bool certain) {
    if (name->kind == ECO_DATUM_STRING && eco_site_member_of(name->text) == ECO_SITE_LAYER &&
        (certain || name->size <= LONGEST_NAME)) {
        note_name(self->lua, self->names, name->text, line, certain);
    }
}

/* Pops a key, and tells whether it is new. */
static bool first_visit(const inspector *self) {
    lua_pushvalue(self->lua, -1);
    bool fresh = lua_rawget(self->lua, self->seen) == LUA_TNIL;
    lua_pop(self->lua, 1);
    lua_pushboolean(self->lua, true);
    lua_rawset(self->lua, self->seen);
    return fresh;
}

/* ---- Following the site ---------------------------------------------------------------------- */

static void scan_proto(inspector *self, const eco_proto *proto, const fact *upvalues,
                       const fact *arguments, int count);

/* A helper is scanned once for each way in which it is given the site and the parameters. */
static void scan_closure(inspector *self, const eco_object *closure, const fact *given, int count) {
    const eco_proto *proto = closure->proto;
    struct {
        const eco_object *closure;
        uint8_t roles[ECO_REGISTERS];
    } visit = {closure, {0}};
    fact arguments[ECO_REGISTERS];
    for (int i = 0; i < count; i++) {
        visit.roles[i] = given[i] == &the_site ? 1 : given[i] == &the_parameters ? 2 : 0;
        arguments[i] = visit.roles[i] ? given[i] : NULL;
    }
    lua_pushlstring(self->lua, (const char *)&visit, sizeof closure + (size_t)count);
    if (!first_visit(self)) {
        return;
    }
    const eco_capture *written = eco_written_capture(proto);
    if (written) {
        refuse_name(self, written->write_line, ECO_CHANGES_UPVALUE, written->name);
    }
    fact upvalues[ECO_REGISTERS];
    for (size_t i = 0; i < closure->count; i++) {
        upvalues[i] = &closure->values[i];
    }
    scan_proto(self, proto, upvalues, arguments, count);
}

static int current_line(const scan *self) {
    return self->proto->lines[self->pc];
}

/* The value goes where it is not followed. */
static void let_go(const scan *self, fact value) {
    self->inspector->escaped |= value == &the_site;
}

static void let_go_from(const scan *self, int first, int end) {
    for (int i = first; i < end; i++) {
        let_go(self, self->facts[i]);
    }
}

static void refuse_unknown(const scan *self, const eco_object *table, const char *name) {
    lua_State *lua = self->inspector->lua;
    /* The live table has all the names to suggest. */
    lua_pushglobaltable(lua);
    if (*table->prefix) {
        lua_newtable(lua);
        for (size_t i = 0; i < table->count; i++) {
            eco_push_plain(lua, &table->keys[i]);
            lua_pushboolean(lua, true);
            lua_rawset(lua, -3);
        }
        lua_remove(lua, -2);
    }
    refuse(self->inspector, current_line(self), eco_push_unknown(lua, -1, table->prefix, name));
    lua_pop(lua, 2);
}

static bool is_table(fact value) {
    return value && value->kind == ECO_DATUM_TABLE;
}

static bool is_globals(fact value) {
    return is_table(value) && value->object->prefix && !*value->object->prefix;
}

static fact read_key(const scan *self, fact table, fact key) {
    bool named = key && key->kind == ECO_DATUM_STRING;
    if (table == &the_site && named) {
        mention(self->inspector, key, current_line(self), true);
    } else if (table == &the_site) {
        self->inspector->computed_key = true;
    } else if (table == &the_parameters && named) {
        note_name(self->inspector->lua, self->inspector->parameters, key->text, current_line(self),
                  true);
    }
    if (!is_table(table) || !named) {
        return NULL;
    }
    fact value = eco_table_find(table->object, key);
    if (!value && table->object->prefix) {
        refuse_unknown(self, table->object, key->text);
    }
    return value;
}

/* The outer local or global from which an instruction reads, by way of any fields; else NULL. */
static const char *variable_read(const scan *self, const eco_instruction *instruction) {
    int from = instruction->b;
    switch (instruction->opcode) {
    case OP_GETUPVAL:
        return self->proto->captures[from].name;
    case OP_GETTABUP:
        return is_globals(self->upvalues[from]) ? self->proto->constants[instruction->c].text
                                                : self->proto->captures[from].name;
    case OP_MOVE:
    case OP_GETFIELD:
    case OP_GETTABLE:
        return self->variables[from];
    default:
        return NULL;
    }
}

static void write_key(const scan *self, const eco_instruction *instruction) {
    eco_opcode opcode = instruction->opcode;
    fact table = (opcode == OP_SETTABUP ? self->upvalues : self->facts)[instruction->a];
    const char *variable = opcode == OP_SETTABUP ? self->proto->captures[instruction->a].name
                                                 : self->variables[instruction->a];
    if (table == &the_site) {
        refuse(self->inspector, current_line(self), ECO_CHANGES_SITE);
    } else if (is_globals(table) && (opcode == OP_SETTABUP || opcode == OP_SETFIELD)) {
        refuse_name(self->inspector, current_line(self), ECO_CHANGES_GLOBAL,
                    self->proto->constants[instruction->b].text);
    } else if (is_table(table)) {
        refuse_name(self->inspector, current_line(self), ECO_CHANGES_TABLE, variable);
    }
    let_go(self, opcode == OP_SETTABLE ? self->facts[instruction->b] : NULL);
    let_go(self, instruction->k ? NULL : self->facts[instruction->c]);
}

static bool changes_first_argument(fact callee) {
    static const char *const names[] = {"table.insert", "table.remove", "table.sort"};
    bool found = false;
    for (size_t i = 0; callee && callee->kind == ECO_DATUM_BUILTIN && i < ECO_COUNT(names); i++) {
        found |= strcmp(callee->text, names[i]) == 0;
    }
    return found;
}

static void scan_call(const scan *self, const eco_instruction *instruction) {
    fact callee = self->facts[instruction->a];
    int first = instruction->a + 1;
    int end = instruction->b > 0 ? instruction->a + instruction->b : self->proto->register_count;
    if (callee && callee->kind == ECO_DATUM_FOREIGN) {
        refuse(self->inspector, current_line(self), ECO_LOAD_ONLY);
    }
    if (first < end && changes_first_argument(callee) && is_table(self->facts[first])) {
        refuse_name(self->inspector, current_line(self), ECO_CHANGES_TABLE, self->variables[first]);
    }
    if (callee && callee->kind == ECO_DATUM_CLOSURE && self->inspector->depth < DEEPEST) {
        int room = callee->object->proto->parameter_count;
        int count = end - first < room ? end - first : room;
        scan_closure(self->inspector, callee->object, &self->facts[first], count);
        first += count;
    }
    let_go_from(self, first, end);
}

static void scan_child(scan *self, const eco_proto *child) {
    fact upvalues[ECO_REGISTERS];
    for (int i = 0; i < child->capture_count; i++) {
        int index = child->captures[i].index;
        if (child->captures[i].in_register) {
            bool steady = self->last_write[index] <= self->pc;
            self->captured[index] = true;
            upvalues[i] = steady ? self->facts[index] : NULL;
            let_go(self, steady ? NULL : self->facts[index]);
        } else {
            upvalues[i] = self->upvalues[index];
        }
    }
    if (self->inspector->depth < DEEPEST) {
        scan_proto(self->inspector, child, upvalues, NULL, 0);
    } else {
        self->inspector->escaped = true;
    }
}

/* Looks at what an instruction reads, and returns what it puts in its first register. */
static fact scan_operands(scan *self, const eco_instruction *instruction) {
    const eco_datum *constants = self->proto->constants;
    const fact *facts = self->facts;
    int end = self->proto->register_count;
    switch (instruction->opcode) {
    case OP_MOVE:
        return facts[instruction->b];
    case OP_LOADK:
        return &constants[instruction->wide_b];
    case OP_GETUPVAL:
        return self->upvalues[instruction->b];
    case OP_GETTABUP:
        return read_key(self, self->upvalues[instruction->b], &constants[instruction->c]);
    case OP_GETFIELD:
        return read_key(self, facts[instruction->b], &constants[instruction->c]);
    case OP_GETTABLE:
        return read_key(self, facts[instruction->b], facts[instruction->c]);
    case OP_SELF:
        return read_key(self, facts[instruction->b],
                        instruction->k ? &constants[instruction->c] : facts[instruction->c]);
    case OP_SETTABUP:
    case OP_SETTABLE:
    case OP_SETI:
    case OP_SETFIELD:
        write_key(self, instruction);
        break;
    case OP_CALL:
    case OP_TAILCALL:
        scan_call(self, instruction);
        break;
    case OP_CLOSURE:
        scan_child(self, &self->proto->children[instruction->wide_b]);
        break;
    case OP_TESTSET:
        let_go(self, facts[instruction->b]);
        break;
    case OP_SETUPVAL:
    case OP_RETURN1:
        let_go(self, facts[instruction->a]);
        break;
    case OP_RETURN:
        let_go_from(self, instruction->a,
                    instruction->b > 0 ? instruction->a + instruction->b - 1 : end);
        break;
    case OP_SETLIST:
    case OP_TFORPREP:
        let_go_from(self, instruction->a, end);
        break;
    default:
        break;
    }
    return NULL;
}

/* The site is followed in a register only while no other path can put something else there. */
static void set_fact(scan *self, int index, fact value) {
    let_go(self, self->facts[index]);
    let_go(self, self->shared[index] || self->captured[index] ? value : NULL);
    self->facts[index] = self->shared[index] ? NULL : value;
    self->written_at[index] = self->pc + 1;
}

static void scan_instruction(scan *self) {
    eco_instruction instruction = eco_decode(self->proto, self->pc);
    fact value = scan_operands(self, &instruction);
    const char *variable = variable_read(self, &instruction);
    int first = 0;
    int end = eco_written(&instruction, &first);
    /* A call has dealt with its arguments, and the site's own methods read no layer. */
    bool consumed = instruction.opcode == OP_CALL || instruction.opcode == OP_TAILCALL ||
                    (instruction.opcode == OP_SELF && instruction.a == instruction.b);
    for (int i = first; i < end && i < self->proto->register_count; i++) {
        self->facts[i] = consumed ? NULL : self->facts[i];
        set_fact(self, i, i == first ? value : NULL);
        self->variables[i] = variable;
    }
    /* An earlier part of a loop may read a register that is set after it. */
    bool loops = instruction.target >= 0 && instruction.target <= self->pc;
    for (int i = 0; loops && i < self->proto->register_count; i++) {
        if (self->written_at[i] > instruction.target) {
            let_go(self, self->facts[i]);
        }
    }
}

/* Where paths join, forgets the registers that may have been set on only some of them. */
static void join_paths(scan *self) {
    int source = self->junctions[self->pc].source;
    bool loops = self->junctions[self->pc].loops;
    for (int i = 0; (source > 0 || loops) && i < self->proto->register_count; i++) {
        if ((source > 0 && self->written_at[i] >= source) ||
            (loops && self->last_write[i] > self->pc)) {
            let_go(self, self->facts[i]);
            self->facts[i] = NULL;
        }
    }
}

static void survey(scan *self) {
    const eco_proto *proto = self->proto;
    for (int pc = proto->code_count - 1; pc >= 0; pc--) {
        eco_instruction instruction = eco_decode(proto, pc);
        int first = 0;
        int end = eco_written(&instruction, &first);
        for (int i = first; i < end && i < proto->register_count; i++) {
            self->last_write[i] = self->last_write[i] > 0 ? self->last_write[i] : pc + 1;
        }
        if (instruction.target > pc) {
            self->junctions[instruction.target].source = pc + 1;
        } else if (instruction.target >= 0) {
            self->junctions[instruction.target].loops = true;
        }
    }
    for (int i = 0; i < proto->child_count; i++) {
        for (int j = 0; j < proto->children[i].capture_count; j++) {
            const eco_capture *capture = &proto->children[i].captures[j];
            self->shared[capture->index] |= capture->in_register && capture->write_line > 0;
        }
    }
}

static void scan_proto(inspector *self, const eco_proto *proto, const fact *upvalues,
                       const fact *arguments, int count) {
    lua_State *lua = self->lua;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    eco_sandbox_charge(lua, proto->code_count);
    size_t size = sizeof(scan) + (size_t)proto->code_count * sizeof(junction);
    scan *pass = memset(lua_newuserdatauv(lua, size, 0), 0, size);
    pass->inspector = self;
    pass->proto = proto;
    pass->upvalues = upvalues;
    survey(pass);
    for (int i = 0; i < count; i++) {
        set_fact(pass, i, arguments[i]);
        pass->written_at[i] = 0;
    }
    self->depth++;
    for (; pass->pc < proto->code_count; pass->pc++) {
        join_paths(pass);
        scan_instruction(pass);
    }
    self->depth--;
    lua_pop(lua, 1);
}

/* ---- When the site cannot be followed -------------------------------------------------------- */

static void gather_code(inspector *self, const eco_proto *proto, bool strings) {
    eco_sandbox_charge(self->lua, proto->code_count);
    for (int pc = 0; pc < proto->code_count; pc++) {
        eco_instruction instruction = eco_decode(proto, pc);
        eco_opcode opcode = instruction.opcode;
        if (self->escaped && (opcode == OP_GETFIELD || opcode == OP_GETTABUP)) {
            mention(self, &proto->constants[instruction.c], proto->lines[pc], false);
        }
        self->computed_key |= self->escaped && opcode == OP_GETTABLE;
    }
    for (int i = 0; strings && i < proto->constant_count; i++) {
        mention(self, &proto->constants[i], proto->line, false);
    }
    for (int i = 0; i < proto->child_count; i++) {
        gather_code(self, &proto->children[i], strings);
    }
}

/* Mentions the field names in all code that `root` reaches, and with `strings` all strings too. */
static void gather(inspector *self, const eco_object *root, bool strings) {
    lua_State *lua = self->lua;
    lua_newtable(lua);
    self->seen = lua_gettop(lua);
    lua_newtable(lua);
    lua_Integer queued = 0;
    for (const eco_object *object = root; object;) {
        if (object->proto) {
            gather_code(self, object->proto, strings);
        }
        eco_sandbox_charge(lua, (double)object->count);
        for (size_t i = 0; i < object->count; i++) {
            const eco_datum *value = &object->values[i];
            if (strings && !object->prefix) {
                mention(self, value, root->proto->line, false);
                mention(self, object->keys ? &object->keys[i] : value, root->proto->line, false);
            }
            if (value->kind >= ECO_DATUM_TABLE && !value->object->inert) {
                lua_pushlightuserdata(lua, (void *)value->object);
                if (first_visit(self)) {
                    lua_pushlightuserdata(lua, (void *)value->object);
                    lua_rawseti(lua, -2, ++queued);
                }
            }
        }
        lua_rawgeti(lua, -1, queued--);
        object = lua_touserdata(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 2);
}

/* `table` is one of the inspector's. NULL when out of memory. */
static const eco_mention *list_mentions(const inspector *self, int table, size_t *count) {
    lua_State *lua = self->lua;
    eco_arena *arena = eco_sandbox_of(lua)->arena;
    const eco_datum *names = eco_push_keys(lua, table, count);
    eco_mention *mentions = ECO_TAKE(arena, eco_mention, *count);
    for (size_t i = 0; mentions && i < *count; i++) {
        lua_getfield(lua, table, names[i].text);
        int line = (int)lua_tointeger(lua, -1);
        lua_pop(lua, 1);
        mentions[i] = (eco_mention){eco_copy_text(arena, names[i].text, names[i].size),
                                    eco_place_within(self->origin, abs(line)), line > 0};
    }
    return mentions;
}

static bool list_all_mentions(const inspector *self, eco_function *function) {
    const eco_sandbox *sandbox = eco_sandbox_of(self->lua);
    function->mentions = list_mentions(self, self->names, &function->mention_count);
    function->parameters = list_mentions(self, self->parameters, &function->parameter_count);
    return !eco_arena_failed(sandbox->arena) || eco_out_of_memory(sandbox->report);
}

bool eco_inspect(lua_State *lua, eco_function *function) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    int top = lua_gettop(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    inspector self = {lua, function->origin, top + 1, top + 2, top + 3};
    const eco_object *root = function->root.object;
    const fact arguments[] = {&the_site, &the_parameters};
    int named = root->proto->parameter_count;
    scan_closure(&self, root, arguments, named < 2 ? named : 2);
    self.escaped |= named == 0 && root->proto->has_varargs;
    if (self.escaped) {
        gather(&self, root, false);
    }
    if (self.computed_key) {
        gather(&self, root, true);
    }
    bool accepted = !self.refused && list_all_mentions(&self, function);
    lua_settop(lua, top);
    return accepted;
}

bool eco_function_check_returns(const eco_function *function, eco_report *report) {
    const eco_proto *proto = function->root.object->proto;
    for (int pc = 0; pc < proto->code_count; pc++) {
        eco_instruction instruction = eco_decode(proto, pc);
        eco_opcode opcode = instruction.opcode;
        if (opcode == OP_RETURN1 || opcode == OP_TAILCALL ||
            (opcode == OP_RETURN && instruction.b != 1)) {
            return true;
        }
    }
    return eco_error(report, eco_place_within(function->origin, proto->line),
                     "this function never returns a value: put \"return\" before its result");
}
