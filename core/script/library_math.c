/* Lua's `math`. Whatever the C library would compute comes from ecotone/maths.h. The compiler
 * repeats the arithmetic of these functions, operation for operation, in symbol_calls.c. */
#include "script/state.h"

#include <math.h>

static int give(lua_State *lua, double result) {
    lua_pushnumber(lua, result);
    return 1;
}

#define UNARY(name) \
    static int math_##name(lua_State *lua) { \
        return give(lua, eco_##name(luaL_checknumber(lua, 1))); \
    }

UNARY(sin)
UNARY(cos)
UNARY(tan)
UNARY(asin)
UNARY(acos)
UNARY(exp)

static int math_atan(lua_State *lua) {
    double y = luaL_checknumber(lua, 1);
    return give(lua, eco_atan2(y, luaL_optnumber(lua, 2, 1)));
}

/* A whole power of the base gives a whole number, which the quotient alone may miss. */
static int math_log(lua_State *lua) {
    double value = luaL_checknumber(lua, 1);
    if (lua_isnoneornil(lua, 2)) {
        return give(lua, eco_log(value));
    }
    double base = luaL_checknumber(lua, 2);
    double quotient = eco_log(value) / eco_log(base);
    double whole = floor(quotient + 0.5);
    return give(lua, eco_pow(base, whole) == value ? whole : quotient);
}

static double clamp(double value, double low, double high) {
    value = low > value ? low : value;
    return high < value ? high : value;
}

static void read_three(lua_State *lua, double *numbers) {
    for (int i = 0; i < 3; i++) {
        numbers[i] = luaL_checknumber(lua, i + 1);
    }
}

static int math_clamp(lua_State *lua) {
    double numbers[3];
    read_three(lua, numbers);
    return give(lua, clamp(numbers[0], numbers[1], numbers[2]));
}

static int math_mix(lua_State *lua) {
    double numbers[3];
    read_three(lua, numbers);
    return give(lua, numbers[0] + (numbers[1] - numbers[0]) * numbers[2]);
}

static int math_smoothstep(lua_State *lua) {
    double numbers[3];
    read_three(lua, numbers);
    double share = clamp((numbers[2] - numbers[0]) / (numbers[1] - numbers[0]), 0, 1);
    return give(lua, share * share * (3 - 2 * share));
}

const eco_builtin eco_math_builtins[] = {{"abs"},
                                         {"acos", math_acos},
                                         {"asin", math_asin},
                                         {"atan", math_atan},
                                         {"ceil"},
                                         {"clamp", math_clamp},
                                         {"cos", math_cos},
                                         {"deg"},
                                         {"exp", math_exp},
                                         {"floor"},
                                         {"fmod"},
                                         {"huge"},
                                         {"log", math_log},
                                         {"max"},
                                         {"maxinteger"},
                                         {"min"},
                                         {"mininteger"},
                                         {"mix", math_mix},
                                         {"modf"},
                                         {"pi"},
                                         {"rad"},
                                         {"sin", math_sin},
                                         {"smoothstep", math_smoothstep},
                                         {"sqrt"},
                                         {"tan", math_tan},
                                         {"tointeger"},
                                         {"type"},
                                         {"ult"},
                                         {0}};
