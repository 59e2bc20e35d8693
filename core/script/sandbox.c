/* The state, its limits, and the way from a Lua error to a located message. */
#include "script/state.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    HOOK_STEPS = 250,
    /* Steps make the limit the same everywhere, but one step can compare two long strings. These
     * are for scripts made of such steps, and far more than a budget of ordinary ones takes. */
    LOAD_SECONDS = 10,
    SITE_SECONDS = 2,
    /* Lua answers each refusal with a full collection, which a script at its cap would repeat. */
    MOST_REFUSALS = 8,
    STRING_HEADER = 32,
    /* Shorter strings may be shared, so that making one allocates or not as the collector goes. */
    CHARGED_STRING = 128,
    BYTES_PER_STEP = 64,
};

static bool admit(eco_sandbox *sandbox, size_t growth, bool is_string) {
    if (is_string && growth > ECO_LONGEST_STRING + STRING_HEADER) {
        sandbox->string_refused = true;
        return false;
    }
    if (sandbox->refusals >= MOST_REFUSALS || growth > sandbox->memory_limit ||
        sandbox->memory > sandbox->memory_limit - growth) {
        sandbox->refusals++;
        return false;
    }
    if (is_string && growth >= CHARGED_STRING) {
        sandbox->steps += (double)growth / BYTES_PER_STEP;
    }
    return true;
}

/* For a new block, Lua gives its type in place of the old size. */
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    eco_sandbox *sandbox = context;
    size_t held = block ? old_size : 0;
    if (size == 0) {
        free(block);
        sandbox->memory -= held;
        return NULL;
    }
    if (size > held && !admit(sandbox, size - held, !block && old_size == LUA_TSTRING)) {
        return NULL;
    }
    void *moved = realloc(block, size);
    if (moved) {
        sandbox->memory = sandbox->memory - held + size;
    }
    return moved;
}

eco_sandbox *eco_sandbox_of(lua_State *lua) {
    void *sandbox = NULL;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

void eco_raise(lua_State *lua, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_error(lua);
    __builtin_unreachable();
}

void eco_sandbox_charge(lua_State *lua, double steps) {
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    sandbox->steps += steps > 0 ? steps : 0;
    if (sandbox->steps > sandbox->step_limit) {
        sandbox->exhausted = true;
        eco_raise(lua, "the script runs too long: the limit is %d steps (is a loop endless?)",
                  (int)sandbox->step_limit);
    }
}

double eco_sandbox_steps(const eco_sandbox *sandbox) {
    return sandbox->earlier_steps + fmin(sandbox->steps, sandbox->step_limit);
}

double eco_thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void count_steps(lua_State *lua, lua_Debug *event) {
    (void)event;
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    eco_sandbox_charge(lua, HOOK_STEPS);
    double now = eco_thread_seconds();
    int seconds = sandbox->step_limit > ECO_SITE_STEPS ? LOAD_SECONDS : SITE_SECONDS;
    if (sandbox->deadline == 0) {
        sandbox->deadline = now + seconds;
    } else if (now > sandbox->deadline) {
        sandbox->exhausted = true;
        eco_raise(lua, "the script runs too long: the limit is %d seconds", seconds);
    }
}

static void reset_limits(eco_sandbox *sandbox, int steps) {
    sandbox->earlier_steps += fmin(sandbox->steps, sandbox->step_limit);
    sandbox->steps = 0;
    sandbox->step_limit = steps;
    sandbox->deadline = 0;
    sandbox->refusals = 0;
    sandbox->string_refused = false;
    sandbox->exhausted = false;
}

void eco_sandbox_refill(lua_State *lua, int steps) {
    reset_limits(eco_sandbox_of(lua), steps);
    lua_sethook(lua, count_steps, LUA_MASKCOUNT, HOOK_STEPS);
}

void eco_sandbox_table(lua_State *lua, const char *name) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, name);
}

static eco_place place_of_line(const eco_sandbox *sandbox, int line) {
    eco_place place = eco_place_within(sandbox->origin, line);
    /* A file has no line to stand for all of it, as an expression has. */
    place.line = line <= 0 && place.column == 0 ? 0 : place.line;
    return place;
}

eco_place eco_sandbox_place(lua_State *lua) {
    lua_Debug frame;
    int line = 0;
    for (int level = 0; line <= 0 && lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "l", &frame);
        line = frame.currentline;
    }
    return place_of_line(eco_sandbox_of(lua), line);
}

/* Moves the line from the start of one of Lua's messages to the place. */
static const char *take_line(const eco_sandbox *sandbox, const char *text, eco_place *place) {
    static const char prefix[] = ECO_CHUNK ":";
    while (strncmp(text, prefix, sizeof prefix - 1) == 0) {
        char *end = NULL;
        long line = strtol(text + sizeof prefix - 1, &end, 10);
        if (line <= 0 || line > INT32_MAX / 2 || strncmp(end, ": ", 2) != 0) {
            break;
        }
        *place = place_of_line(sandbox, (int)line);
        text = end + 2;
    }
    return text;
}

void eco_sandbox_explain(lua_State *lua, int status, eco_failure *failure) {
    const eco_sandbox *sandbox = eco_sandbox_of(lua);
    char *text = failure->text;
    size_t size = sizeof failure->text;
    failure->place = eco_sandbox_place(lua);
    if (status == LUA_ERRMEM && sandbox->string_refused) {
        (void)snprintf(text, size, "a string is too long: the limit is %d MiB",
                       ECO_LONGEST_STRING >> 20);
    } else if (status == LUA_ERRMEM && sandbox->refusals > 0) {
        (void)snprintf(text, size, "the script uses too much memory: the limit is %d MiB",
                       ECO_SCRIPT_MEMORY >> 20);
    } else if (status == LUA_ERRMEM) {
        (void)snprintf(text, size, "out of memory");
    } else if (lua_type(lua, -1) == LUA_TSTRING) {
        (void)snprintf(text, size, "%s",
                       take_line(sandbox, lua_tostring(lua, -1), &failure->place));
    } else {
        (void)snprintf(text, size, "the script raised a %s as an error", luaL_typename(lua, -1));
    }
}

typedef struct attempt {
    eco_sandbox_task *task;
    void *context;
    eco_failure *failure;
    bool succeeded;
} attempt;

static int run_task(lua_State *lua) {
    const attempt *work = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    work->task(lua, work->context);
    return 0;
}

/* The task gets a Lua thread of its own. That keeps its stack after an error, so that even running
 * out of memory, for which Lua calls no message handler, has a line. */
static int start_task(lua_State *lua) {
    attempt *work = lua_touserdata(lua, 1);
    lua_State *thread = lua_newthread(lua);
    eco_sandbox_refill(thread, ECO_LOAD_STEPS);
    lua_pushcfunction(thread, run_task);
    lua_pushlightuserdata(thread, work);
    int results = 0;
    int status = lua_resume(thread, lua, 1, &results);
    work->succeeded = status == LUA_OK;
    if (!work->succeeded) {
        eco_sandbox_explain(thread, status, work->failure);
    }
    return 0;
}

bool eco_sandbox_try(eco_sandbox *sandbox, eco_sandbox_task *task, void *context,
                     eco_failure *failure) {
    /* Lua compares strings, and reads and writes numbers, by the thread's locale. */
    locale_t outer = uselocale(sandbox->locale);
    attempt work = {task, context, failure, false};
    reset_limits(sandbox, ECO_LOAD_STEPS);
    lua_pushcfunction(sandbox->lua, start_task);
    lua_pushlightuserdata(sandbox->lua, &work);
    int status = lua_pcall(sandbox->lua, 1, 0, 0);
    if (status != LUA_OK) {
        eco_sandbox_explain(sandbox->lua, status, failure);
        lua_settop(sandbox->lua, 0);
    }
    uselocale(outer);
    return work.succeeded;
}

bool eco_sandbox_do(eco_sandbox *sandbox, eco_sandbox_task *task, void *context) {
    eco_failure failure;
    return eco_sandbox_try(sandbox, task, context, &failure) ||
           eco_error(sandbox->report, failure.place, "%s", failure.text);
}

static void open_library(lua_State *lua, void *context) {
    (void)context;
    eco_open_library(lua);
    eco_open_powers(lua);
}

eco_sandbox *eco_sandbox_open(void) {
    eco_sandbox *sandbox = calloc(1, sizeof *sandbox);
    if (!sandbox) {
        return NULL;
    }
    sandbox->memory_limit = ECO_SCRIPT_MEMORY;
    sandbox->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    sandbox->lua = sandbox->locale ? lua_newstate(allocate, sandbox) : NULL;
    eco_failure failure;
    if (!sandbox->lua || !eco_sandbox_try(sandbox, open_library, NULL, &failure)) {
        eco_sandbox_destroy(sandbox);
        return NULL;
    }
    return sandbox;
}

eco_sandbox *eco_sandbox_create(const char *file, eco_arena *arena, eco_report *report) {
    eco_sandbox *sandbox = eco_sandbox_open();
    if (!sandbox) {
        eco_out_of_memory(report);
        return NULL;
    }
    sandbox->origin = (eco_place){file, 1, 0};
    sandbox->arena = arena;
    sandbox->report = report;
    return sandbox;
}

void eco_sandbox_destroy(eco_sandbox *sandbox) {
    if (!sandbox) {
        return;
    }
    if (sandbox->lua) {
        lua_close(sandbox->lua);
    }
    if (sandbox->locale) {
        freelocale(sandbox->locale);
    }
    free(sandbox);
}
