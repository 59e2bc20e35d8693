/* From text to Lua functions.
 *
 * Lua's `^` calls the C library's pow, whose bits differ between machines, both when it runs and
 * when the parser folds constants. So `a ^ b` is loaded as `a ^true^ b`. That groups from the right
 * and binds as before, and neither half is of two numbers: `true ^ b` goes to a metamethod that
 * boxes the exponent, and `a ^ box` to one that calls eco_pow. */
#include "script/state.h"

#include <string.h>

typedef struct span {
    const char *at;
    const char *end;
} span;

static bool starts_with(span text, const char *start) {
    size_t size = strlen(start);
    return (size_t)(text.end - text.at) >= size && memcmp(text.at, start, size) == 0;
}

/* The length of a long bracket such as [==[ or ]==] at the start of `text`, or 0. */
static size_t bracket_length(span text, char bracket) {
    if (text.at == text.end || *text.at != bracket) {
        return 0;
    }
    const char *at = text.at + 1;
    while (at < text.end && *at == '=') {
        at++;
    }
    return at < text.end && *at == bracket ? (size_t)(at - text.at) + 1 : 0;
}

static const char *skip_long_string(span text, size_t length) {
    for (text.at += length; text.at < text.end; text.at++) {
        if (bracket_length(text, ']') == length) {
            return text.at + length;
        }
    }
    return text.end;
}

static const char *skip_quoted(span text) {
    for (const char *at = text.at + 1; at < text.end; at++) {
        if (*at == *text.at) {
            return at + 1;
        }
        at += *at == '\\' && at + 1 < text.end;
    }
    return text.end;
}

/* Past one string or comment, or else one byte. */
static const char *skip_piece(span text) {
    bool comment = starts_with(text, "--");
    text.at += comment ? 2 : 0;
    size_t length = bracket_length(text, '[');
    if (length > 0) {
        return skip_long_string(text, length);
    }
    if (!comment) {
        return *text.at == '"' || *text.at == '\'' ? skip_quoted(text) : text.at + 1;
    }
    while (text.at < text.end && *text.at != '\n' && *text.at != '\r') {
        text.at++;
    }
    return text.at;
}

static const char *read_source(lua_State *lua, void *context, size_t *size) {
    (void)lua;
    static const char power[] = "^true^";
    span *text = context;
    const char *start = text->at;
    if (starts_with(*text, "^")) {
        text->at++;
        *size = sizeof power - 1;
        return power;
    }
    /* A line at a time, so that `text` shows how far the parser has come. */
    while (text->at < text->end && *text->at != '^' && (*text->at != '\n' || text->at == start)) {
        text->at = skip_piece(*text);
    }
    *size = (size_t)(text->at - start);
    return start;
}

/* Adds to the syntax error on the stack, if it is a habit from another language or a pasted space.
 */
static void add_cure(lua_State *lua) {
    static const char *const cures[][2] = {
        {"near '!'", ": Lua writes ~= for \"not equal\", and \"not\" for !"},
        {"near '&'", ": Lua writes \"and\" for &&"},
        {"near '|'", ": Lua writes \"or\" for ||"},
        {"near '$'", ": give the stage params: {NAME: $NAME}, and write params.NAME"},
        {"near '<\\194>'", ": this may be a no-break space; type a plain one"},
        {"near '<\\", ": outside quotes and comments Lua takes only ASCII; look for a curly quote "
                      "or an accent"}};
    const char *message = lua_tostring(lua, -1);
    for (size_t i = 0; message && i < ECO_COUNT(cures); i++) {
        if (strstr(message, cures[i][0])) {
            lua_pushfstring(lua, "%s%s", message, cures[i][1]);
            return;
        }
    }
}

/* Pushes the function that `text` compiles to. */
static void load_source(lua_State *lua, const char *text, size_t size) {
    span rest = {text, text + size};
    rest.at += starts_with(rest, "\xef\xbb\xbf") ? 3 : 0;
    if (starts_with(rest, "\x1b")) {
        eco_raise(lua, ECO_CHUNK ":1: this is Lua bytecode: only source text is loaded");
    }
    if (starts_with(rest, "\xff\xfe") || starts_with(rest, "\xfe\xff")) {
        eco_raise(lua, ECO_CHUNK ":1: the file is UTF-16: save it as UTF-8");
    }
    int status = lua_load(lua, read_source, &rest, "=" ECO_CHUNK, "t");
    /* The parser's limit on nesting is not a syntax error, and comes with no line. */
    if (status == LUA_ERRRUN) {
        int line = 1;
        for (const char *at = text; at < rest.at; at++) {
            line += *at == '\n';
        }
        eco_raise(lua, ECO_CHUNK ":%d: the code is nested too deeply: split it up", line);
    }
    if (status != LUA_OK) {
        add_cure(lua);
        lua_error(lua);
    }
}

static double operand_of_power(lua_State *lua, int index) {
    int is_number = 0;
    double number = lua_tonumberx(lua, index, &is_number);
    if (!is_number) {
        eco_raise(lua, "attempt to perform arithmetic on a %s value", luaL_typename(lua, index));
    }
    return number;
}

/* Both halves of a power. One box serves all, as nothing runs between the halves. */
static int raise_to_power(lua_State *lua) {
    double *exponent = lua_touserdata(lua, lua_upvalueindex(1));
    if (lua_touserdata(lua, 2) == exponent) {
        lua_pushnumber(lua, eco_pow(operand_of_power(lua, 1), *exponent));
    } else {
        *exponent = operand_of_power(lua, 2);
        lua_pushvalue(lua, lua_upvalueindex(1));
    }
    return 1;
}

void eco_open_powers(lua_State *lua) {
    lua_pushboolean(lua, true);
    lua_newuserdatauv(lua, sizeof(double), 0);
    lua_newtable(lua);
    lua_pushvalue(lua, -2);
    lua_pushcclosure(lua, raise_to_power, 1);
    lua_setfield(lua, -2, "__pow");
    lua_pushvalue(lua, -1);
    lua_setmetatable(lua, -4);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 2);
}

static void run_file(lua_State *lua, void *context) {
    const span *text = context;
    load_source(lua, text->at, (size_t)(text->end - text->at));
    lua_call(lua, 0, 0);
}

bool eco_sandbox_run(eco_sandbox *sandbox, const char *text, size_t size) {
    span whole = {text, text + size};
    return eco_sandbox_do(sandbox, run_file, &whole);
}

typedef struct expression {
    const char *text;
    const eco_function *function;
} expression;

/* The site is the expression's _ENV, which makes its keys bare names. */
static void freeze_expression(lua_State *lua, void *context) {
    expression *work = context;
    if (work->text[strspn(work->text, " \t\r\n")] == '\0') {
        eco_raise(lua, "it is empty");
    }
    /* Alone first, so that the text cannot close the function that it is put in. */
    const char *body = lua_pushfstring(lua, "return %s", work->text);
    load_source(lua, body, strlen(body));
    const char *whole = lua_pushfstring(
        lua,
        "local assert, error, ipairs, math, pairs, select, string, table, tonumber, tostring = "
        "assert, error, ipairs, math, pairs, select, string, table, tonumber, tostring "
        "return function(_ENV, params) local site = _ENV %s\nend",
        body);
    load_source(lua, whole, strlen(whole));
    lua_call(lua, 0, 1);
    work->function = eco_sandbox_freeze(lua, -1);
}

const eco_function *eco_function_from_text(eco_sandbox *sandbox, const char *text,
                                           eco_place place) {
    sandbox->origin = place;
    expression work = {text, NULL};
    eco_failure failure;
    if (!eco_sandbox_try(sandbox, freeze_expression, &work, &failure)) {
        eco_error(sandbox->report, failure.place.line > 0 ? failure.place : place,
                  "in the Lua expression: %s", failure.text);
    }
    return work.function;
}
