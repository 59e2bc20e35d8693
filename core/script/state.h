/* What the files of the sandbox share. */
#ifndef ECO_SCRIPT_STATE_H
#define ECO_SCRIPT_STATE_H

#include "script/frozen.h"
#include "script/sandbox.h"

#include <locale.h>

enum {
    ECO_LOAD_STEPS = 50000000,
    ECO_SITE_STEPS = 1000000,
    ECO_SCRIPT_MEMORY = 256 << 20,
    ECO_LONGEST_STRING = 1 << 20,
};

/* The name of every chunk: Lua starts its messages with it and a line. */
#define ECO_CHUNK "script"

struct eco_sandbox {
    lua_State *lua;
    locale_t locale;
    eco_place origin; /* of the first line of the text that runs */
    eco_arena *arena;
    eco_report *report; /* NULL where `print` has no effect */
    int notes;
    bool freezing; /* still set after a failure, which leaves objects half frozen */

    size_t memory;
    size_t memory_limit;
    int refusals;
    bool string_refused;
    double steps;
    double earlier_steps; /* of all budgets before this one */
    double step_limit;
    double deadline; /* in seconds of the thread's processor time; 0 until first needed */
    bool exhausted;  /* no pcall may catch the error in flight */
};

typedef struct eco_failure {
    eco_place place;
    char text[600];
} eco_failure;

/* NULL when out of memory. */
eco_sandbox *eco_sandbox_open(void);
eco_sandbox *eco_sandbox_of(lua_State *lua);
/* As eco_sandbox_do, but leaves the reporting to the caller. */
bool eco_sandbox_try(eco_sandbox *sandbox, eco_sandbox_task *task, void *context,
                     eco_failure *failure);
/* Describes the error on top of the stack. */
void eco_sandbox_explain(lua_State *lua, int status, eco_failure *failure);
/* Starts a fresh budget. */
void eco_sandbox_refill(lua_State *lua, int steps);
/* Pushes the table that the Lua registry holds under `name`, making it if need be. */
void eco_sandbox_table(lua_State *lua, const char *name);
/* Raises an error at the script's line. */
_Noreturn void eco_raise(lua_State *lua, const char *format, ...);

/* Routes `^` to eco_pow: see source.c. */
void eco_open_powers(lua_State *lua);

/* ---- The library ----------------------------------------------------------------------------- */

/* A table in the Lua registry, from each library function to its name and back. */
#define ECO_BUILTINS "ecotone.builtins"

/* One function of the library: `function` if that is set, or else Lua's own of that name, once
 * `guard` has checked and charged for its arguments. A list of them ends with {0}. */
typedef struct eco_builtin {
    const char *name;
    lua_CFunction function;
    void (*guard)(lua_State *lua);
    void (*finish)(lua_State *lua); /* optional, with `guard`: replaces the last result */
} eco_builtin;

extern const eco_builtin eco_math_builtins[];
extern const eco_builtin eco_string_builtins[];
extern const eco_builtin eco_table_builtins[];

void eco_open_library(lua_State *lua);
int eco_lua_next(lua_State *lua);
int eco_lua_pairs(lua_State *lua);
/* Replaces a table or function, whose text would show its address, by the name of its type. */
void eco_hide_address(lua_State *lua, int index);

/* Makes it an error to read a missing key of the table on top. `prefix` is as eco_object's. */
void eco_make_strict(lua_State *lua, const char *prefix);
/* Pushes the message for `name`, which the strict table at `index` lacks. */
const char *eco_push_unknown(lua_State *lua, int index, const char *prefix, const char *name);

/* Pushes an array of the keys of the table at `index`, in order. Its strings are the table's. */
eco_datum *eco_push_keys(lua_State *lua, int index, size_t *count);
/* The nil, boolean, number or string at `index`; ECO_DATUM_FOREIGN for anything else. */
eco_datum eco_read_plain(lua_State *lua, int index);
void eco_push_plain(lua_State *lua, const eco_datum *datum);

/* ---- Frozen functions ------------------------------------------------------------------------ */

/* Finds the function's mentions. False, with errors, if it has a mistake that shows in its code. */
bool eco_inspect(lua_State *lua, eco_function *function);
/* Pushes a live, read-only copy. A state makes one copy of each object. */
void eco_thaw(lua_State *lua, const eco_datum *datum);

#define ECO_IMPURE "a function of a site must be pure: keep what changes in its own locals"
#define ECO_CHANGES_UPVALUE \
    "\"%s\" is declared outside the function and set inside, but " ECO_IMPURE
#define ECO_CHANGES_GLOBAL "\"%s\" is a global and is set inside the function, but " ECO_IMPURE
#define ECO_CHANGES_TABLE \
    "\"%s\" is a table from outside the function and is changed inside, but " ECO_IMPURE
#define ECO_CHANGES_KEY \
    "a table from outside the function is changed inside, at the key \"%s\", but " ECO_IMPURE
#define ECO_CHANGES_SITE "the site cannot be changed: return the new value instead"
#define ECO_LOAD_ONLY "this function can be called only while the file loads"

#endif
