#include "scripting.h"

#include "script/routine.h"

#include <stdlib.h>
#include <string.h>

static const char *const biomes[] = {"bog", "forest", "tundra"};
static const eco_layer layers[] = {
    {"biome", ECO_LABELS, {3, biomes}}, {"height", ECO_FIELD}, {"rain", ECO_FIELD}};

static void release(stand *on) {
    eco_machine_destroy(on->machine);
    eco_report_destroy(on->report);
    eco_arena_destroy(on->arena);
}

void clear_stand(stand *on) {
    release(on);
    on->arena = eco_arena_create();
    on->report = eco_report_create();
    on->machine = eco_machine_create();
}

int open_stand(void **state) {
    stand *on = calloc(1, sizeof *on);
    if (!on) {
        return -1;
    }
    clear_stand(on);
    on->binding = (eco_binding){ECO_COUNT(layers), layers, NULL, ECO_RESULT_NUMBER, 1, 77};
    for (int i = 0; i < SITES; i++) {
        int row = i / SITE_COLUMNS;
        on->x[i] = on->column_x[i % SITE_COLUMNS] = 10 * (i % SITE_COLUMNS) - 100;
        on->z[i] = on->row_z[row] = 25 * row;
        on->height[i] = (float)(i - 50);
        on->rain[i] = 900 + 0.5F * (float)i;
        on->biome[i] = (eco_label)(i % 3);
    }
    on->batch = (eco_batch){SITES, on->x, on->z, SITE_COLUMNS, SITE_ROWS, on->column_x, on->row_z};
    *state = on;
    return 0;
}

int close_stand(void **state) {
    release(*state);
    free(*state);
    return 0;
}

static void freeze_f(lua_State *lua, void *context) {
    lua_getglobal(lua, "f");
    *(const eco_function **)context = eco_sandbox_freeze(lua, -1);
}

static bool load(stand *on, const char *source, const eco_function **function) {
    eco_sandbox *sandbox = eco_sandbox_create("mod.lua", on->arena, on->report);
    bool ran = eco_sandbox_run(sandbox, source, strlen(source)) &&
               (!function || eco_sandbox_do(sandbox, freeze_f, function));
    eco_sandbox_destroy(sandbox);
    return ran;
}

bool run_script(stand *on, const char *source) {
    return load(on, source, NULL);
}

const eco_function *load_function(stand *on, const char *source) {
    const eco_function *function = NULL;
    load(on, source, &function);
    return function;
}

const eco_routine *bind_function(stand *on, const eco_function *function) {
    return function ? eco_routine_bind(function, &on->binding, on->arena, on->report) : NULL;
}

bool run_routine(stand *on, const eco_routine *routine, bool interpret) {
    const void *values[] = {on->biome, on->height, on->rain};
    double *results[ECO_MAX_RESULTS];
    for (size_t i = 0; i < ECO_MAX_RESULTS; i++) {
        results[i] = on->results[i];
    }
    eco_routine_call call = {&on->batch, values, on->mask, results, on->arena, on->report};
    return routine && (interpret ? eco_interpret : eco_routine_run)(routine, on->machine, &call);
}

bool run_source(stand *on, const char *source) {
    return run_routine(on, bind_function(on, load_function(on, source)), false);
}
