/* Lua's `string`. No hook fires inside C, so each call pays for its worst case before it starts. */
#include "script/state.h"

#include <string.h>

/* Work on a byte in C is far cheaper than a step of the interpreter. */
#define STEPS_PER_BYTE (1.0 / 16)

static double size_of(lua_State *lua, int index) {
    size_t size = 0;
    luaL_checklstring(lua, index, &size);
    return (double)size;
}

static void guard_bytes(lua_State *lua) {
    lua_Integer first = luaL_optinteger(lua, 2, 1);
    bool one = luaL_optinteger(lua, 3, first) == first;
    eco_sandbox_charge(lua, one ? 0 : size_of(lua, 1) * STEPS_PER_BYTE);
}

static void guard_repeat(lua_State *lua) {
    double size = size_of(lua, 1) + (lua_isnoneornil(lua, 3) ? 0 : size_of(lua, 3));
    eco_sandbox_charge(lua, (double)luaL_checkinteger(lua, 2) * (1 + size) * STEPS_PER_BYTE);
}

static void guard_format(lua_State *lua) {
    size_t size = 0;
    const char *at = luaL_checklstring(lua, 1, &size);
    const char *end = at + size;
    while (at < end && (at = memchr(at, '%', (size_t)(end - at)))) {
        at += 1 + strspn(at + 1, "-+ #.0123456789");
        if (*at == 'p') {
            eco_raise(lua, "the format \"%%p\" is not available: addresses differ between runs");
        }
        at += at < end;
    }
    eco_sandbox_charge(lua, (double)size * STEPS_PER_BYTE + lua_gettop(lua));
    for (int i = 2; i <= lua_gettop(lua); i++) {
        eco_hide_address(lua, i);
    }
}

/* Past the class such as `a`, `%d` or `[^%]]` that starts at `at`. */
static size_t skip_class(const char *pattern, size_t size, size_t at) {
    if (pattern[at] != '[') {
        return at + 1 + (pattern[at] == '%');
    }
    at += pattern[at + 1] == '^' ? 2 : 1;
    do {
        at += at < size && pattern[at] == '%' ? 2 : 1;
    } while (at < size && pattern[at] != ']');
    return at + 1;
}

/* A bound on the ways in which matching can share `length` bytes among the items that repeat, and
 * the start. For q of those it is (length + q) choose q, and each `?` doubles it. */
static double count_matchings(const char *pattern, size_t size, double length, bool anchored) {
    double repeats = anchored ? 0 : 1;
    double ways = anchored ? 1 : length + 1;
    for (size_t at = anchored; at < size;) {
        char kind = (char)(pattern[at] == '%' ? pattern[at + 1] : '\0');
        bool scans = kind == 'b' || (kind >= '0' && kind <= '9');
        if (pattern[at] == '(' || pattern[at] == ')') {
            at++;
        } else if (scans) {
            at += kind == 'b' ? 4 : 2;
            ways *= length + 1;
        } else if (kind == 'f' && at + 2 < size) {
            at = skip_class(pattern, size, at + 2);
        } else {
            at = skip_class(pattern, size, at);
            char suffix = (char)(at < size ? pattern[at] : '\0');
            bool repeated = suffix == '*' || suffix == '+' || suffix == '-';
            repeats += repeated;
            ways *= repeated ? (length + repeats) / repeats : 1 + (suffix == '?');
            at += repeated || suffix == '?';
        }
    }
    return ways;
}

static void charge_pattern(lua_State *lua, bool may_anchor) {
    double length = size_of(lua, 1);
    size_t size = 0;
    const char *pattern = luaL_checklstring(lua, 2, &size);
    double ways = count_matchings(pattern, size, length, may_anchor && *pattern == '^');
    double steps = ways * (double)size * STEPS_PER_BYTE;
    if (steps > eco_sandbox_of(lua)->step_limit) {
        eco_raise(lua, "this pattern could take too long on a text of this length: anchor it with "
                       "^, or use fewer of * + - ?");
    }
    eco_sandbox_charge(lua, steps);
}

static void guard_match(lua_State *lua) {
    charge_pattern(lua, true);
}

static void guard_find(lua_State *lua) {
    if (lua_toboolean(lua, 4)) {
        eco_sandbox_charge(lua, size_of(lua, 1) * size_of(lua, 2) * STEPS_PER_BYTE);
    } else {
        charge_pattern(lua, true);
    }
}

static void guard_gmatch(lua_State *lua) {
    charge_pattern(lua, false);
}

/* Lua's iterator would search again, unpaid, each time that it is called after running out. */
static int next_match(lua_State *lua) {
    lua_settop(lua, 0);
    if (!lua_isnil(lua, lua_upvalueindex(1))) {
        lua_pushvalue(lua, lua_upvalueindex(1));
        lua_call(lua, 0, LUA_MULTRET);
    }
    if (lua_gettop(lua) == 0) {
        lua_pushnil(lua);
        lua_replace(lua, lua_upvalueindex(1));
    }
    return lua_gettop(lua);
}

static void wrap_iterator(lua_State *lua) {
    lua_pushcclosure(lua, next_match, 1);
}

static void guard_gsub(lua_State *lua) {
    charge_pattern(lua, true);
    double each = lua_type(lua, 3) == LUA_TSTRING ? size_of(lua, 3) * STEPS_PER_BYTE : 1;
    eco_sandbox_charge(lua, (size_of(lua, 1) + 1) * each);
}

const eco_builtin eco_string_builtins[] = {{"byte", NULL, guard_bytes},
                                           {"char"},
                                           {"find", NULL, guard_find},
                                           {"format", NULL, guard_format},
                                           {"gmatch", NULL, guard_gmatch, wrap_iterator},
                                           {"gsub", NULL, guard_gsub},
                                           {"len"},
                                           {"lower"},
                                           {"match", NULL, guard_match},
                                           {"rep", NULL, guard_repeat},
                                           {"reverse"},
                                           {"sub"},
                                           {"upper"},
                                           {0}};
