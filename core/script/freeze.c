/* Copies a function and all that it reaches out of a Lua state, each object once.
 *
 * Objects that form a cycle get their digests together, when the first of them is done: this is
 * Tarjan's search for strongly connected components. Until then each waits on a stack, where its
 * `rank` is its height, and an edge to it is hashed as a difference of ranks. */
#include "script/bytecode.h"
#include "script/state.h"

#include <string.h>

enum { DEEPEST = 400, STEPS_PER_OBJECT = 50, BYTES_PER_STEP = 16 };

/* Tables on the Lua stack, after the function. The last two have digests as keys. */
enum { OBJECTS = 2, BUILTINS, GLOBALS, PROTOS, TWINS };

#define OBJECTS_NAME "ecotone.objects"
#define TWINS_NAME "ecotone.twins"

typedef struct freezer {
    lua_State *lua;
    eco_arena *arena;
    eco_object *waiting;
    int depth;
    eco_function *function;
} freezer;

static void *require(const freezer *self, const void *memory) {
    if (!memory) {
        eco_raise(self->lua, "out of memory");
    }
    return (void *)memory;
}

/* What `memo` has for the value on top, or NULL. */
static void *recall(const freezer *self, int memo) {
    lua_pushvalue(self->lua, -1);
    lua_rawget(self->lua, memo);
    void *known = lua_touserdata(self->lua, -1);
    lua_pop(self->lua, 1);
    return known;
}

static void remember(const freezer *self, int memo, const void *frozen) {
    lua_pushvalue(self->lua, -1);
    lua_pushlightuserdata(self->lua, (void *)frozen);
    lua_rawset(self->lua, memo);
}

/* Of the string on top. */
static eco_datum freeze_text(const freezer *self, eco_datum_kind kind) {
    eco_datum datum = eco_read_plain(self->lua, -1);
    eco_sandbox_charge(self->lua, (double)datum.size / BYTES_PER_STEP);
    const char *copy = recall(self, OBJECTS);
    if (!copy) {
        copy = require(self, eco_copy_text(self->arena, datum.text, datum.size));
        remember(self, OBJECTS, copy);
    }
    return (eco_datum){.kind = kind, .size = datum.size, .text = copy};
}

static int write_dump(lua_State *lua, const void *bytes, size_t size, void *context) {
    luaL_Buffer *buffer = context;
    /* The buffer goes on the stack, where lua_dump must first have found the function. */
    if (!buffer->L) {
        luaL_buffinit(lua, buffer);
    }
    luaL_addlstring(buffer, bytes, size);
    return 0;
}

static const eco_proto *freeze_proto(const freezer *self) {
    lua_State *lua = self->lua;
    int top = lua_gettop(lua);
    luaL_Buffer buffer;
    buffer.L = NULL;
    lua_dump(lua, write_dump, &buffer, false);
    eco_sandbox_charge(lua, (double)luaL_bufflen(&buffer) / BYTES_PER_STEP);
    eco_digest digest = {0};
    eco_digest_bytes(&digest, luaL_buffaddr(&buffer), luaL_bufflen(&buffer));
    lua_pushlstring(lua, (const char *)&digest, sizeof digest);
    const eco_proto *proto = recall(self, PROTOS);
    if (!proto) {
        proto = require(self,
                        eco_proto_read(luaL_buffaddr(&buffer), luaL_bufflen(&buffer), self->arena));
        remember(self, PROTOS, proto);
    }
    lua_settop(lua, top);
    return proto;
}

static void copy_global(lua_State *lua, const eco_datum *name) {
    if (name->kind == ECO_DATUM_STRING) {
        eco_push_plain(lua, name);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, GLOBALS);
        lua_rawset(lua, -3);
    }
}

/* Adds to the table on top the globals that `proto` reads through its upvalue `upvalue`. */
static void copy_globals(lua_State *lua, const eco_proto *proto, int upvalue) {
    bool indirect = false;
    eco_sandbox_charge(lua, proto->code_count / 4.0);
    for (int pc = 0; pc < proto->code_count; pc++) {
        eco_instruction instruction = eco_decode(proto, pc);
        if (instruction.opcode == OP_GETTABUP && instruction.b == upvalue) {
            copy_global(lua, &proto->constants[instruction.c]);
        }
        indirect = indirect || (instruction.opcode == OP_GETUPVAL && instruction.b == upvalue);
    }
    for (int i = 0; indirect && i < proto->constant_count; i++) {
        copy_global(lua, &proto->constants[i]);
    }
    for (int i = 0; i < proto->child_count; i++) {
        const eco_proto *child = &proto->children[i];
        for (int j = 0; j < child->capture_count; j++) {
            if (!child->captures[j].in_register && child->captures[j].index == upvalue) {
                copy_globals(lua, child, j);
            }
        }
    }
}

static eco_datum freeze_value(freezer *self, size_t *lowest);

/* Pops a value and freezes it as a part of `object`. `*lowest` is the least rank that it reaches.
 */
static eco_datum freeze_part(freezer *self, eco_object *object, size_t *lowest) {
    eco_datum part = freeze_value(self, lowest);
    lua_pop(self->lua, 1);
    bool is_object = part.kind >= ECO_DATUM_TABLE;
    if (is_object && part.object->rank > 0) {
        eco_digest_integer(&object->content, UINT64_MAX);
        eco_digest_integer(&object->content, part.object->rank - object->rank);
        object->inert = false;
    } else {
        eco_datum_digest(&object->content, &part);
        object->inert &= is_object ? part.object->inert : part.kind != ECO_DATUM_STRING;
    }
    return part;
}

static void freeze_closure(freezer *self, eco_object *closure, size_t *lowest) {
    lua_State *lua = self->lua;
    closure->proto = freeze_proto(self);
    closure->content = closure->proto->digest;
    closure->count = (size_t)closure->proto->capture_count;
    eco_datum *values = require(self, ECO_TAKE(self->arena, eco_datum, closure->count));
    closure->values = values;
    for (int i = 0; i < closure->proto->capture_count; i++) {
        lua_getupvalue(lua, -1, i + 1);
        if (lua_rawequal(lua, -1, GLOBALS)) {
            lua_pop(lua, 1);
            lua_newtable(lua);
            copy_globals(lua, closure->proto, i);
            eco_make_strict(lua, "");
        }
        values[i] = freeze_part(self, closure, lowest);
    }
}

static void freeze_table(freezer *self, eco_object *table, size_t *lowest) {
    lua_State *lua = self->lua;
    int index = lua_gettop(lua);
    if (luaL_getmetafield(lua, index, "prefix") == LUA_TSTRING) {
        table->prefix = freeze_text(self, ECO_DATUM_STRING).text;
    }
    table->length = (int64_t)lua_rawlen(lua, index);
    table->inert = true;
    eco_digest_text(&table->content, table->prefix);
    eco_digest_integer(&table->content, (uint64_t)table->length);
    const eco_datum *live_keys = eco_push_keys(lua, index, &table->count);
    eco_datum *keys = require(self, ECO_TAKE(self->arena, eco_datum, table->count));
    eco_datum *values = require(self, ECO_TAKE(self->arena, eco_datum, table->count));
    for (size_t i = 0; i < table->count; i++) {
        eco_push_plain(lua, &live_keys[i]);
        lua_pushvalue(lua, -1);
        keys[i] = freeze_part(self, table, lowest);
        lua_rawget(lua, index);
        values[i] = freeze_part(self, table, lowest);
    }
    table->keys = keys;
    table->values = values;
    lua_settop(lua, index);
}

/* A script can tell two equal tables apart with `==`, so what refers to one of them must not have
 * the digest of what refers to the other. A closure's own table of globals is compared with none.
 */
static eco_digest find_identity(const freezer *self, const eco_object *object) {
    lua_State *lua = self->lua;
    eco_digest identity = object->content;
    if (!object->prefix) {
        lua_pushlstring(lua, (const char *)&identity, sizeof identity);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, TWINS);
        lua_Integer twins = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
        lua_pushinteger(lua, twins + 1);
        lua_rawset(lua, TWINS);
        eco_digest_integer(&identity, (uint64_t)twins);
    }
    return identity;
}

/* Finishes `first` and the objects above it on the stack, all of which reach each other. */
static void finish_component(freezer *self, eco_object *first) {
    eco_digest whole = {0};
    for (const eco_object *member = self->waiting; member && member->rank >= first->rank;
         member = member->below) {
        eco_digest_add(&whole, member->content);
    }
    while (self->waiting && self->waiting != first->below) {
        eco_object *member = self->waiting;
        self->waiting = member->below;
        member->content = whole;
        eco_digest_integer(&member->content, member->rank - first->rank);
        member->identity = find_identity(self, member);
        member->rank = 0;
    }
}

static const eco_object *freeze_object(freezer *self, size_t *lowest) {
    eco_object *object = recall(self, OBJECTS);
    if (object) {
        *lowest = object->rank > 0 && object->rank < *lowest ? object->rank : *lowest;
        return object;
    }
    if (++self->depth > DEEPEST) {
        eco_raise(self->lua, "its tables and helpers are nested more than %d deep", DEEPEST);
    }
    eco_sandbox_charge(self->lua, STEPS_PER_OBJECT);
    luaL_checkstack(self->lua, LUA_MINSTACK, NULL);
    object = require(self, ECO_CLEAR(self->arena, eco_object, 1));
    remember(self, OBJECTS, object);
    object->below = self->waiting;
    object->rank = self->waiting ? self->waiting->rank + 1 : 1;
    self->waiting = object;
    size_t reached = object->rank;
    if (lua_istable(self->lua, -1)) {
        freeze_table(self, object, &reached);
    } else {
        freeze_closure(self, object, &reached);
    }
    if (reached == object->rank) {
        finish_component(self, object);
    } else if (reached < *lowest) {
        *lowest = reached;
    }
    self->depth--;
    return object;
}

/* Of the value on top. */
static eco_datum freeze_value(freezer *self, size_t *lowest) {
    lua_State *lua = self->lua;
    if (lua_iscfunction(lua, -1)) {
        lua_pushvalue(lua, -1);
        eco_datum datum = lua_rawget(lua, BUILTINS) == LUA_TSTRING
                              ? freeze_text(self, ECO_DATUM_BUILTIN)
                              : (eco_datum){.kind = ECO_DATUM_FOREIGN};
        lua_pop(lua, 1);
        return datum;
    }
    if (lua_istable(lua, -1) || lua_isfunction(lua, -1)) {
        eco_datum_kind kind = lua_istable(lua, -1) ? ECO_DATUM_TABLE : ECO_DATUM_CLOSURE;
        return (eco_datum){.kind = kind, .object = freeze_object(self, lowest)};
    }
    return lua_type(lua, -1) == LUA_TSTRING ? freeze_text(self, ECO_DATUM_STRING)
                                            : eco_read_plain(lua, -1);
}

static void forget_objects(lua_State *lua) {
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, OBJECTS_NAME);
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, TWINS_NAME);
}

static int freeze_function(lua_State *lua) {
    freezer *self = lua_touserdata(lua, 2);
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    if (!lua_isfunction(lua, 1) || lua_iscfunction(lua, 1)) {
        eco_raise(lua, "it is not written in Lua: use function(site) ... end");
    }
    if (sandbox->freezing) {
        forget_objects(lua);
    }
    lua_settop(lua, 1);
    eco_sandbox_table(lua, OBJECTS_NAME);
    eco_sandbox_table(lua, ECO_BUILTINS);
    lua_pushglobaltable(lua);
    eco_sandbox_table(lua, "ecotone.protos");
    eco_sandbox_table(lua, TWINS_NAME);
    lua_pushvalue(lua, 1);

    eco_function *function = require(self, ECO_CLEAR(self->arena, eco_function, 1));
    size_t lowest = SIZE_MAX;
    sandbox->freezing = true;
    function->root = freeze_value(self, &lowest);
    sandbox->freezing = false;
    function->origin = sandbox->origin;
    self->function = eco_inspect(lua, function) ? function : NULL;
    return 0;
}

const eco_function *eco_sandbox_freeze(lua_State *lua, int index) {
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    freezer self = {.lua = lua, .arena = sandbox->arena};
    index = lua_absindex(lua, index);
    luaL_checkstack(lua, 3, NULL);
    lua_pushcfunction(lua, freeze_function);
    lua_pushvalue(lua, index);
    lua_pushlightuserdata(lua, &self);
    int status = lua_pcall(lua, 2, 0, 0);
    if (status != LUA_OK) {
        eco_failure failure;
        eco_sandbox_explain(lua, status, &failure);
        lua_pop(lua, 1);
        lua_Debug about = {0};
        if (lua_isfunction(lua, index) && !lua_iscfunction(lua, index)) {
            lua_pushvalue(lua, index);
            lua_getinfo(lua, ">S", &about);
            failure.place = eco_place_within(sandbox->origin, about.linedefined);
        }
        eco_error(sandbox->report, failure.place, "cannot use this function: %s", failure.text);
    }
    return self.function;
}
