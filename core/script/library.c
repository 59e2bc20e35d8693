/* The globals of a script. Only what is listed here is there. */
#include "script/state.h"

#include <lualib.h>
#include <math.h>
#include <string.h>

enum { MOST_NOTES = 20 };

static const char *explain_absence(const char *name) {
    static const struct {
        const char *names;
        const char *reason;
    } absences[] = {
        {" math.random math.randomseed ",
         "a world depends on its seed alone: use site:noise, or the second result of site:cell"},
        {" io os debug package require load loadfile loadstring dofile string.dump ",
         "a script cannot reach files, processes or other code"},
        {" setmetatable getmetatable rawget rawset rawlen rawequal ",
         "scripts have plain tables, without metatables"},
        {" collectgarbage coroutine utf8 _G warn string.pack string.unpack string.packsize ",
         "it is not part of the library that scripts get"},
        {" math.pow ", "write a ^ b"},
        {" math.atan2 ", "write math.atan(y, x)"},
    };
    size_t size = strlen(name);
    for (size_t i = 0; i < ECO_COUNT(absences) && size > 0; i++) {
        for (const char *at = absences[i].names; (at = strstr(at + 1, name));) {
            if (at[-1] == ' ' && at[size] == ' ') {
                return absences[i].reason;
            }
        }
    }
    return NULL;
}

const char *eco_push_unknown(lua_State *lua, int index, const char *prefix, const char *name) {
    index = lua_absindex(lua, index);
    eco_guess guess = {.typed = name};
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        eco_sandbox_charge(lua, 10);
        if (lua_type(lua, -2) == LUA_TSTRING) {
            eco_guess_offer(&guess, lua_tostring(lua, -2));
        }
    }
    const char *whole = lua_pushfstring(lua, "%s%s", prefix, name);
    const char *reason = explain_absence(whole);
    if (reason) {
        lua_pushfstring(lua, "\"%s\" is not available: %s", whole, reason);
    } else {
        lua_pushfstring(lua, "unknown %s \"%s\"%s", *prefix ? "name" : "global", whole, guess.hint);
    }
    lua_remove(lua, -2);
    return lua_tostring(lua, -1);
}

static int refuse_unknown(lua_State *lua) {
    if (lua_type(lua, 2) != LUA_TSTRING) {
        return 0;
    }
    eco_push_unknown(lua, 1, lua_tostring(lua, lua_upvalueindex(1)), lua_tostring(lua, 2));
    return lua_error(lua);
}

void eco_make_strict(lua_State *lua, const char *prefix) {
    lua_createtable(lua, 0, 2);
    lua_pushstring(lua, prefix);
    lua_setfield(lua, -2, "prefix");
    lua_pushstring(lua, prefix);
    lua_pushcclosure(lua, refuse_unknown, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

/* Calls the function at `index` with the values above it. An error from a limit goes on up. */
static bool call_catching(lua_State *lua, int index) {
    int status = lua_pcall(lua, lua_gettop(lua) - index, LUA_MULTRET, 0);
    if (status == LUA_ERRMEM || (status != LUA_OK && eco_sandbox_of(lua)->exhausted)) {
        lua_error(lua);
    }
    return status == LUA_OK;
}

static int protected_call(lua_State *lua) {
    luaL_checkany(lua, 1);
    bool succeeded = call_catching(lua, 1);
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, succeeded);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

/* The handler runs after the stack has unwound, where the budget still applies. */
static int handled_call(lua_State *lua) {
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 1);
    lua_copy(lua, 2, 1);
    lua_replace(lua, 2);
    bool succeeded = call_catching(lua, 2);
    luaL_checkstack(lua, 1, NULL);
    if (!succeeded) {
        lua_pushvalue(lua, 1);
        lua_insert(lua, 2);
        lua_call(lua, 1, 1);
    }
    lua_pushboolean(lua, succeeded);
    lua_replace(lua, 1);
    return lua_gettop(lua);
}

void eco_hide_address(lua_State *lua, int index) {
    eco_datum plain = eco_read_plain(lua, index);
    if (plain.kind == ECO_DATUM_FOREIGN) {
        lua_pushstring(lua, luaL_typename(lua, index));
        lua_replace(lua, index);
    } else if (plain.kind == ECO_DATUM_FLOAT && isnan(plain.number)) {
        /* Processors disagree on its sign. */
        lua_pushnumber(lua, fabs(plain.number));
        lua_replace(lua, index);
    }
}

static void guard_tostring(lua_State *lua) {
    luaL_checkany(lua, 1);
    eco_hide_address(lua, 1);
}

static int print_note(lua_State *lua) {
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    if (!sandbox->report || sandbox->notes >= MOST_NOTES) {
        return 0;
    }
    sandbox->notes++;
    int count = lua_gettop(lua);
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&buffer, i > 1 ? " " : "");
        eco_hide_address(lua, i);
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&buffer);
    }
    luaL_pushresult(&buffer);
    eco_report_add(sandbox->report, ECO_NOTE, eco_sandbox_place(lua), "%.500s",
                   lua_tostring(lua, -1));
    return 0;
}

static const eco_builtin base_builtins[] = {{"assert"},
                                            {"error"},
                                            {"ipairs"},
                                            {"next", eco_lua_next},
                                            {"pairs", eco_lua_pairs},
                                            {"pcall", protected_call},
                                            {"print", print_note},
                                            {"select"},
                                            {"tonumber"},
                                            {"tostring", NULL, guard_tostring},
                                            {"type"},
                                            {"xpcall", handled_call},
                                            {0}};

static int call_guarded(lua_State *lua) {
    const eco_builtin *builtin = lua_touserdata(lua, lua_upvalueindex(2));
    builtin->guard(lua);
    int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    if (builtin->finish) {
        builtin->finish(lua);
    }
    return results;
}

/* Pushes a strict table of `builtins`. `open` makes Lua's own version of it. */
static void push_library(lua_State *lua, lua_CFunction open, const char *prefix,
                         const eco_builtin *builtins) {
    eco_sandbox_table(lua, ECO_BUILTINS);
    int names = lua_gettop(lua);
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_createtable(lua, 0, 32);
    for (const eco_builtin *builtin = builtins; builtin->name; builtin++) {
        if (builtin->function) {
            lua_pushcfunction(lua, builtin->function);
        } else {
            lua_getfield(lua, names + 1, builtin->name);
        }
        if (builtin->guard) {
            lua_pushlightuserdata(lua, (void *)builtin);
            lua_pushcclosure(lua, call_guarded, 2);
        }
        if (lua_isfunction(lua, -1)) {
            lua_pushvalue(lua, -1);
            const char *name = lua_pushfstring(lua, "%s%s", prefix, builtin->name);
            lua_rawset(lua, names);
            lua_pushvalue(lua, -1);
            lua_setfield(lua, names, name);
        }
        lua_setfield(lua, names + 2, builtin->name);
    }
    eco_make_strict(lua, prefix);
    lua_replace(lua, names);
    lua_settop(lua, names);
}

void eco_open_library(lua_State *lua) {
    push_library(lua, luaopen_base, "", base_builtins);
    push_library(lua, luaopen_math, "math.", eco_math_builtins);
    lua_setfield(lua, -2, "math");
    push_library(lua, luaopen_table, "table.", eco_table_builtins);
    lua_setfield(lua, -2, "table");
    push_library(lua, luaopen_string, "string.", eco_string_builtins);

    /* A string's methods would otherwise lead to Lua's own library. */
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
    lua_setfield(lua, -2, "string");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
