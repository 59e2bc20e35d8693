/* A Lua state in which one untrusted script file runs. The script cannot reach files, processes or
 * metatables, its time and memory are capped, and it does the same on every machine. */
#ifndef ECO_SCRIPT_SANDBOX_H
#define ECO_SCRIPT_SANDBOX_H

#include <ecotone/arena.h>
#include <ecotone/value.h>

#include <lauxlib.h>
#include <lua.h>

typedef struct eco_sandbox eco_sandbox;

/* Frozen functions go to `arena`. They point to `file`, which must live as long as they do. NULL,
 * with an error, when out of memory. */
eco_sandbox *eco_sandbox_create(const char *file, eco_arena *arena, eco_report *report);
/* Accepts NULL. */
void eco_sandbox_destroy(eco_sandbox *sandbox);

/* All use of the state is inside a task, or inside a C function that a script calls. A task starts
 * with an empty stack and a full budget, and its stack is gone when it returns: values that are
 * needed later go into LUA_REGISTRYINDEX. Any Lua call may raise an error and so jump out of it. */
typedef void eco_sandbox_task(lua_State *lua, void *context);

/* False if the task raised an error, which is then reported at the script's line. The sandbox
 * stays usable. A task is the place to add globals, with lua_setglobal. Reading a global that is
 * not set raises an error, through lua_getglobal too. */
bool eco_sandbox_do(eco_sandbox *sandbox, eco_sandbox_task *task, void *context);
/* Runs a script's text, which may have a byte-order mark and CRLF. Bytecode is refused. */
bool eco_sandbox_run(eco_sandbox *sandbox, const char *text, size_t size);

/* What the sandbox's tasks have taken so far. */
double eco_sandbox_steps(const eco_sandbox *sandbox);
/* The calling thread's processor time, for work whose steps are slow. */
double eco_thread_seconds(void);

/* The file, and the line that the script has reached; line 0 if no script is running. */
eco_place eco_sandbox_place(lua_State *lua);
/* Counts work done in C against the script's budget, a step for each value handled. Raises an
 * error once the budget is spent. */
void eco_sandbox_charge(lua_State *lua, double steps);

/* Freezes the function at `index`, in a task that comes after eco_sandbox_run, so that it sees what
 * the script defined later. What several functions share is frozen once. NULL, with an error in the
 * report, if the function is refused; the task may then go on. */
const eco_function *eco_sandbox_freeze(lua_State *lua, int index);

#endif
