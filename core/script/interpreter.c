/* Calls a thawed function once for each site. */
#include "script/bytecode.h"
#include "script/routine.h"
#include "script/site.h"
#include "script/state.h"

#include <ecotone/decimal.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A batch may take this many steps for each of its sites, and ten whole budgets besides. */
    MEAN_STEPS = 10000,
    SPARE_STEPS = 10 * ECO_SITE_STEPS,
    /* For slow steps, as in sandbox.c. Reading the clock costs as much as a short function. */
    BATCH_SECONDS = 20,
    SITES_A_READING = 64,
};

struct eco_machine {
    eco_sandbox *sandbox;
};

typedef struct visit {
    const eco_routine *routine;
    const eco_routine_call *call;
    size_t index;
    bool started; /* the function is thawed, and `index` is the site that it runs for */
} visit;

/* The stack while the sites are visited. */
enum { FUNCTION = 1, SITE, PARAMS };

eco_machine *eco_machine_create(void) {
    return calloc(1, sizeof(eco_machine));
}

void eco_machine_clear(eco_machine *machine) {
    eco_sandbox_destroy(machine->sandbox);
    machine->sandbox = NULL;
}

void eco_machine_destroy(eco_machine *machine) {
    if (machine) {
        eco_machine_clear(machine);
        free(machine);
    }
}

/* The site holds a pointer to the visit, and is the first upvalue of each of its functions. */
static const visit *visit_of(lua_State *lua) {
    return *(const visit **)lua_touserdata(lua, lua_upvalueindex(1));
}

static int sample_pattern(lua_State *lua, bool cells) {
    const visit *now = visit_of(lua);
    const eco_binding *binding = &now->routine->binding;
    int first = 1 + lua_rawequal(lua, 1, lua_upvalueindex(1));
    bool has_octaves = !cells && !lua_isnoneornil(lua, first + 2);
    if (lua_type(lua, first) != LUA_TSTRING || lua_type(lua, first + 1) != LUA_TNUMBER ||
        (has_octaves && lua_type(lua, first + 2) != LUA_TNUMBER)) {
        eco_raise(lua, cells ? "site:cell takes a name and a spacing, as in (\"craters\", 500)"
                             : "site:noise takes a name, a wavelength and optionally octaves, as "
                               "in (\"hills\", 200, 3)");
    }
    eco_pattern pattern = {cells, eco_hash_name(binding->stream, lua_tostring(lua, first)),
                           lua_tonumber(lua, first + 1),
                           has_octaves ? lua_tonumber(lua, first + 2) : 1};
    const char *fault = eco_pattern_fault(&pattern);
    if (fault) {
        eco_raise(lua, "%s", fault);
    }
    eco_sandbox_charge(lua, 4 * pattern.octaves);
    const eco_batch *batch = now->call->batch;
    eco_batch here = eco_batch_points(1, &batch->x[now->index], &batch->z[now->index]);
    float results[2] = {0};
    eco_pattern_sample(&pattern, &binding->extent, &here, &results[0], &results[1]);
    lua_pushnumber(lua, results[0]);
    if (cells) {
        lua_pushnumber(lua, results[1]);
    }
    return 1 + cells;
}

static int site_noise(lua_State *lua) {
    return sample_pattern(lua, false);
}

static int site_cell(lua_State *lua) {
    return sample_pattern(lua, true);
}

static _Noreturn void refuse_key(lua_State *lua, const eco_binding *binding) {
    if (lua_type(lua, 2) != LUA_TSTRING) {
        eco_raise(lua, "the site is indexed by a %s: its keys are names", luaL_typename(lua, 2));
    }
    eco_guess guess = {.typed = lua_tostring(lua, 2)};
    for (size_t i = 0; i < binding->layer_count; i++) {
        eco_guess_offer(&guess, binding->layers[i].name);
    }
    for (size_t i = 0; i < ECO_COUNT(eco_site_members); i++) {
        eco_guess_offer(&guess, eco_site_members[i]);
    }
    eco_raise(lua, "the site has no layer \"%s\"%s", guess.typed, guess.hint);
}

/* The second upvalue maps a name to a method, or to a number: 0 and 1 for x and z, and then the
 * layers. */
static int read_site(lua_State *lua) {
    const visit *now = visit_of(lua);
    const eco_binding *binding = &now->routine->binding;
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, lua_upvalueindex(2));
    if (type == LUA_TNIL) {
        refuse_key(lua, binding);
    }
    if (type == LUA_TFUNCTION) {
        return 1;
    }
    lua_Integer slot = lua_tointeger(lua, -1);
    if (slot < ECO_SITE_LAYER) {
        const eco_batch *batch = now->call->batch;
        lua_pushnumber(lua, (slot == ECO_SITE_X ? batch->x : batch->z)[now->index]);
        return 1;
    }
    const eco_layer *layer = &binding->layers[slot - ECO_SITE_LAYER];
    const void *values = now->call->layers[slot - ECO_SITE_LAYER];
    if (layer->type == ECO_LABELS) {
        lua_pushstring(lua, layer->labels.names[((const eco_label *)values)[now->index]]);
    } else {
        lua_pushnumber(lua, ((const float *)values)[now->index]);
    }
    return 1;
}

static int write_site(lua_State *lua) {
    eco_raise(lua, ECO_CHANGES_SITE);
}

static void push_site(lua_State *lua, const visit *now) {
    const eco_binding *binding = &now->routine->binding;
    *(const visit **)lua_newuserdatauv(lua, sizeof now, 0) = now;
    int site = lua_gettop(lua);
    lua_createtable(lua, 0, 3);
    lua_pushvalue(lua, site);
    lua_createtable(lua, 0, (int)binding->layer_count + ECO_SITE_LAYER);
    for (size_t i = 0; i < binding->layer_count; i++) {
        lua_pushinteger(lua, (lua_Integer)i + ECO_SITE_LAYER);
        lua_setfield(lua, -2, binding->layers[i].name);
    }
    for (int member = 0; member < ECO_SITE_LAYER; member++) {
        if (member < ECO_SITE_NOISE) {
            lua_pushinteger(lua, member);
        } else {
            lua_pushvalue(lua, site);
            lua_pushcclosure(lua, member == ECO_SITE_NOISE ? site_noise : site_cell, 1);
        }
        lua_setfield(lua, -2, eco_site_members[member]);
    }
    lua_pushcclosure(lua, read_site, 2);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, write_site);
    lua_setfield(lua, -2, "__newindex");
    lua_pushliteral(lua, "site");
    lua_setfield(lua, -2, "__name");
    lua_setmetatable(lua, site);
}

static _Noreturn void refuse_result(lua_State *lua, const eco_routine *routine, size_t result) {
    int index = PARAMS + 1 + (int)result;
    const char *what = lua_isnil(lua, index) ? "nothing" : NULL;
    if (lua_type(lua, index) == LUA_TNUMBER) {
        what = isnan(lua_tonumber(lua, index)) ? "NaN" : "infinity";
    }
    what = what ? what : lua_pushfstring(lua, "a %s", luaL_typename(lua, index));
    const char *which = routine->binding.result_count > 1
                            ? lua_pushfstring(lua, " as result %d", (int)result + 1)
                            : "";
    eco_raise(lua, ECO_CHUNK ":%d: the function returned %s%s instead of a finite number",
              routine->function->root.object->proto->line, what, which);
}

static double read_result(lua_State *lua, const eco_routine *routine, size_t result) {
    int index = PARAMS + 1 + (int)result;
    int type = lua_type(lua, index);
    if (type == LUA_TBOOLEAN || (type == LUA_TNIL && routine->binding.result == ECO_RESULT_SCORE)) {
        return lua_toboolean(lua, index);
    }
    double number = type == LUA_TNUMBER ? lua_tonumber(lua, index) : NAN;
    if (!isfinite(number)) {
        refuse_result(lua, routine, result);
    }
    return number;
}

/* What is thawed was within the cap when its file ran. It stays, so the cap rises by its size. */
static void push_arguments(lua_State *lua, const visit *now) {
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    size_t limit = sandbox->memory_limit;
    size_t before = sandbox->memory;
    sandbox->memory_limit = SIZE_MAX;
    eco_thaw(lua, &now->routine->function->root);
    eco_thaw(lua, &now->routine->params);
    bool grew = sandbox->memory > before + (1 << 16);
    sandbox->memory_limit = limit + (grew ? sandbox->memory - before : 0);
    push_site(lua, now);
    lua_insert(lua, SITE);
}

typedef struct allowance {
    double steps;
    double deadline;
    size_t visited;
} allowance;

/* This can fail a request, but never changes a value. */
static void check_allowance(lua_State *lua, allowance *left) {
    eco_sandbox *sandbox = eco_sandbox_of(lua);
    left->steps -= sandbox->steps;
    if (left->steps < 0) {
        eco_raise(lua,
                  "the function is too slow to run at every site: the limit is %d steps on average",
                  (int)MEAN_STEPS);
    }
    if (++left->visited == SITES_A_READING) {
        left->deadline = eco_thread_seconds() + BATCH_SECONDS;
    } else if (left->visited % SITES_A_READING == 0 && eco_thread_seconds() > left->deadline) {
        eco_raise(lua,
                  "the function is too slow to run at every site: the limit is %d seconds a tile",
                  (int)BATCH_SECONDS);
    }
}

static void visit_sites(lua_State *lua, void *context) {
    visit *now = context;
    const eco_routine_call *call = now->call;
    size_t result_count = now->routine->binding.result_count;
    push_arguments(lua, now);
    luaL_checkstack(lua, ECO_MAX_RESULTS + LUA_MINSTACK, NULL);
    now->started = true;
    allowance left = {SPARE_STEPS + MEAN_STEPS * (double)call->batch->count};
    for (; now->index < call->batch->count; now->index++) {
        if (call->mask && !call->mask[now->index]) {
            continue;
        }
        eco_sandbox_refill(lua, ECO_SITE_STEPS);
        lua_pushvalue(lua, FUNCTION);
        lua_pushvalue(lua, SITE);
        lua_pushvalue(lua, PARAMS);
        lua_call(lua, 2, (int)result_count);
        for (size_t i = 0; i < result_count; i++) {
            call->results[i][now->index] = read_result(lua, now->routine, i);
        }
        lua_settop(lua, PARAMS);
        check_allowance(lua, &left);
    }
}

bool eco_interpret(const eco_routine *routine, eco_machine *machine, const eco_routine_call *call) {
    machine->sandbox = machine->sandbox ? machine->sandbox : eco_sandbox_open();
    if (!machine->sandbox) {
        return eco_out_of_memory(call->report);
    }
    const eco_function *function = routine->function;
    machine->sandbox->origin = function->origin;
    visit now = {routine, call};
    eco_failure failure;
    if (eco_sandbox_try(machine->sandbox, visit_sites, &now, &failure)) {
        return true;
    }
    if (!now.started) {
        /* It may hold objects that are half thawed. */
        eco_sandbox_destroy(machine->sandbox);
        machine->sandbox = NULL;
        return eco_out_of_memory(call->report);
    }
    if (failure.place.line == 0) {
        failure.place = eco_place_within(function->origin, function->root.object->proto->line);
    }
    char x[ECO_NUMBER_CHARS + 1];
    char z[ECO_NUMBER_CHARS + 1];
    *eco_print_thousandths(x, call->batch->x[now.index]) = '\0';
    *eco_print_thousandths(z, call->batch->z[now.index]) = '\0';
    return eco_error(call->report, failure.place, "%s, at x = %s, z = %s", failure.text, x, z);
}
