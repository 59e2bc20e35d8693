/* Lua's `table`, `pairs` and `next`, with an order that is the same in every run. */
#include "script/state.h"

#include <stdlib.h>

enum { STEPS_PER_SORTED_KEY = 8 };

/* Moving an item in C is far cheaper than a step of the interpreter. */
#define STEPS_PER_ITEM 0.5

eco_datum eco_read_plain(lua_State *lua, int index) {
    eco_datum datum = {.kind = ECO_DATUM_STRING};
    switch (lua_type(lua, index)) {
    case LUA_TNIL:
    case LUA_TNONE:
        return (eco_datum){0};
    case LUA_TBOOLEAN:
        return (eco_datum){.kind = ECO_DATUM_BOOLEAN, .integer = lua_toboolean(lua, index)};
    case LUA_TNUMBER:
        return lua_isinteger(lua, index)
                   ? (eco_datum){.kind = ECO_DATUM_INTEGER, .integer = lua_tointeger(lua, index)}
                   : (eco_datum){.kind = ECO_DATUM_FLOAT, .number = lua_tonumber(lua, index)};
    case LUA_TSTRING:
        datum.text = lua_tolstring(lua, index, &datum.size);
        return datum;
    default:
        return (eco_datum){.kind = ECO_DATUM_FOREIGN};
    }
}

void eco_push_plain(lua_State *lua, const eco_datum *datum) {
    if (datum->kind == ECO_DATUM_BOOLEAN) {
        lua_pushboolean(lua, datum->integer != 0);
    } else if (datum->kind == ECO_DATUM_INTEGER) {
        lua_pushinteger(lua, datum->integer);
    } else if (datum->kind == ECO_DATUM_FLOAT) {
        lua_pushnumber(lua, datum->number);
    } else if (datum->kind == ECO_DATUM_STRING) {
        lua_pushlstring(lua, datum->text, datum->size);
    } else {
        lua_pushnil(lua);
    }
}

static eco_datum read_key(lua_State *lua, int index) {
    eco_datum key = eco_read_plain(lua, index);
    if (key.kind == ECO_DATUM_FOREIGN) {
        eco_raise(lua,
                  "a table has a %s as a key, so its keys have no fixed order: use numbers or "
                  "strings",
                  luaL_typename(lua, index));
    }
    eco_sandbox_charge(lua, 1 + (double)key.size / 64);
    return key;
}

eco_datum *eco_push_keys(lua_State *lua, int index, size_t *count) {
    index = lua_absindex(lua, index);
    *count = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        ++*count;
    }
    eco_datum *keys = lua_newuserdatauv(lua, *count * sizeof *keys, 0);
    size_t filled = 0;
    bool sorted = true;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        keys[filled] = read_key(lua, -2);
        sorted = sorted && (filled == 0 || eco_datum_compare(&keys[filled - 1], &keys[filled]) < 0);
        filled++;
    }
    eco_sandbox_charge(lua, (double)*count * STEPS_PER_SORTED_KEY);
    if (!sorted) {
        qsort(keys, *count, sizeof *keys, eco_datum_compare);
    }
    return keys;
}

/* Pushes the table with the contents of the first argument: a frozen one is an empty front. */
static int push_contents(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__index") != LUA_TTABLE) {
        lua_pushvalue(lua, 1);
    }
    return lua_gettop(lua);
}

int eco_lua_next(lua_State *lua) {
    lua_settop(lua, 2);
    int table = push_contents(lua);
    eco_datum after = read_key(lua, 2);
    eco_datum least = {0};
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        eco_datum key = read_key(lua, -2);
        if (eco_datum_compare(&key, &after) > 0 &&
            (least.kind == ECO_DATUM_NIL || eco_datum_compare(&key, &least) < 0)) {
            least = key;
        }
    }
    eco_push_plain(lua, &least);
    lua_pushvalue(lua, -1);
    return lua_rawget(lua, table) == LUA_TNIL ? 1 : 2;
}

/* Its upvalues are the table, a list of its keys, and how many of those are done. */
static int next_pair(lua_State *lua) {
    lua_Integer done = lua_tointeger(lua, lua_upvalueindex(3));
    int results = 0;
    while (results == 0 && lua_rawgeti(lua, lua_upvalueindex(2), done + 1) != LUA_TNIL) {
        done++;
        lua_pushvalue(lua, -1);
        results = lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL ? 0 : 2;
        lua_pop(lua, 2 - results);
    }
    lua_pushinteger(lua, done);
    lua_replace(lua, lua_upvalueindex(3));
    return results;
}

int eco_lua_pairs(lua_State *lua) {
    int table = push_contents(lua);
    size_t count = 0;
    const eco_datum *keys = eco_push_keys(lua, table, &count);
    lua_pushvalue(lua, table);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        eco_push_plain(lua, &keys[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

static lua_Integer length_of(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    return luaL_len(lua, 1);
}

static void charge_items(lua_State *lua, lua_Integer first, lua_Integer last) {
    /* In integers, since a difference of huge ones is lost in doubles. */
    uint64_t count = last > first ? (uint64_t)last - (uint64_t)first : 0;
    eco_sandbox_charge(lua, (double)count * STEPS_PER_ITEM);
}

static void guard_insert(lua_State *lua) {
    if (lua_gettop(lua) > 2) {
        charge_items(lua, luaL_checkinteger(lua, 2), length_of(lua));
    }
}

static void guard_remove(lua_State *lua) {
    lua_Integer length = length_of(lua);
    charge_items(lua, luaL_optinteger(lua, 2, length), length);
}

static void guard_move(lua_State *lua) {
    charge_items(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
}

static void guard_unpack(lua_State *lua) {
    charge_items(lua, luaL_optinteger(lua, 2, 1), luaL_optinteger(lua, 3, length_of(lua)));
}

static void guard_concat(lua_State *lua) {
    charge_items(lua, luaL_optinteger(lua, 3, 1), luaL_optinteger(lua, 4, length_of(lua)));
}

/* While sorting, the stack holds these. */
enum { SORTED = 1, COMPARISON, FROM, TO };

static bool comes_before(lua_State *lua, lua_Integer first, lua_Integer second) {
    bool plain = lua_isnil(lua, COMPARISON);
    lua_pushvalue(lua, COMPARISON);
    lua_rawgeti(lua, FROM, first);
    lua_rawgeti(lua, FROM, second);
    eco_sandbox_charge(lua, 1 + (double)eco_read_plain(lua, -1).size / 16);
    if (!plain) {
        lua_call(lua, 2, 1);
    }
    bool before = plain ? lua_compare(lua, -2, -1, LUA_OPLT) : lua_toboolean(lua, -1);
    lua_settop(lua, TO);
    return before;
}

static void merge_runs(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end) {
    lua_Integer left = start;
    lua_Integer right = middle;
    for (lua_Integer to = start; to < end; to++) {
        bool take_right = left == middle || (right < end && comes_before(lua, right, left));
        lua_rawgeti(lua, FROM, take_right ? right++ : left++);
        lua_rawseti(lua, TO, to);
    }
}

/* A merge sort: stable, and it ends whatever the comparison answers. */
static int sort(lua_State *lua) {
    lua_Integer count = length_of(lua);
    charge_items(lua, 0, count);
    if (!lua_isnoneornil(lua, COMPARISON)) {
        luaL_checktype(lua, COMPARISON, LUA_TFUNCTION);
    }
    lua_settop(lua, COMPARISON);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, SORTED, i);
        lua_rawseti(lua, FROM, i);
    }
    lua_Integer end = count + 1;
    for (lua_Integer run = 1; run < count; run *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * run) {
            lua_Integer middle = start + run < end ? start + run : end;
            merge_runs(lua, start, middle, middle + run < end ? middle + run : end);
        }
        lua_insert(lua, FROM);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, FROM, i);
        lua_seti(lua, SORTED, i);
    }
    return 0;
}

const eco_builtin eco_table_builtins[] = {
    {"concat", NULL, guard_concat}, {"insert", NULL, guard_insert},
    {"move", NULL, guard_move},     {"pack"},
    {"remove", NULL, guard_remove}, {"sort", sort},
    {"unpack", NULL, guard_unpack}, {0}};
