/* Lua functions on tiles of sites: compiled, in the sandbox's interpreter, and in plain Lua 5.4. */
#include "bench.h"
#include "script/routine.h"
#include "script/sandbox.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 64, TILE = SIDE * SIDE, TILES = 64, LAYERS = 4 };

static const eco_layer layers[LAYERS] = {
    {"height", ECO_FIELD}, {"rain", ECO_FIELD}, {"slope", ECO_FIELD}, {"temperature", ECO_FIELD}};
static const float ranges[LAYERS][2] = {{-100, 1900}, {0, 2500}, {0, 1}, {-10, 30}};

#define TEN_BRANCHES(site) \
    "  if " site "height < 0 then return 1 end\n" \
    "  if " site "height < 30 and " site "slope < 0.2 then return 2 end\n" \
    "  if " site "slope > 0.9 then return 3 end\n" \
    "  if " site "temperature < -7 then return 4 end\n" \
    "  if " site "height > 1700 then return 5 end\n" \
    "  if " site "temperature < 0 and " site "rain < 800 then return 6 end\n" \
    "  if " site "temperature < 3 then return 7 end\n" \
    "  if " site "rain < 300 then return 8 end\n" \
    "  if " site "rain > 1800 and " site "temperature > 20 then return 9 end\n" \
    "  if " site "rain < 900 then return 10 end\n" \
    "  return 11\n"

static const char biome[] = "function f(site)\n" TEN_BRANCHES("site.") "end";
static const char biome_of_numbers[] =
    "function f(height, rain, slope, temperature)\n" TEN_BRANCHES("") "end";
static const char relief[] = "function f(site)\n"
                             "  local ridge = 1 - math.abs(site:noise('ridges', 400, 4))\n"
                             "  local steps = site.height - site.height % 12\n"
                             "  return math.mix(site.height, steps, math.smoothstep(0.2, 0.6, "
                             "site.slope)) + 30 * ridge ^ 2\n"
                             "end";

typedef struct job {
    eco_arena *arena;
    eco_report *report;
    eco_machine *machine;
    const eco_function *function;
    const eco_routine *routine;
    lua_State *lua;
    double axis[SIDE];
    double x[TILE];
    double z[TILE];
    float values[LAYERS][TILE];
    double results[TILE];
} job;

typedef bool runner(const eco_routine *, eco_machine *, const eco_routine_call *);

static void run_tiles(job *work, runner *run) {
    eco_batch batch = {TILE, work->x, work->z, SIDE, SIDE, work->axis, work->axis};
    const void *values[] = {work->values[0], work->values[1], work->values[2], work->values[3]};
    double *results = work->results;
    eco_routine_call call = {&batch, values, NULL, &results, work->arena, work->report};
    for (int tile = 0; tile < TILES; tile++) {
        if (!run(work->routine, work->machine, &call)) {
            bench_fail("%s", eco_report_message(work->report, 0)->line);
        }
    }
}

static void run_compiled(void *context) {
    run_tiles(context, eco_routine_run);
}

static void run_interpreted(void *context) {
    run_tiles(context, eco_interpret);
}

/* The stack holds the function, one table that serves as every site, and the layers' names. */
static void run_plain(job *work, bool as_table) {
    lua_State *lua = work->lua;
    for (size_t i = 0; i < (size_t)TILES * TILE; i++) {
        lua_pushvalue(lua, 1);
        for (int layer = 0; layer < LAYERS; layer++) {
            if (as_table) {
                lua_pushvalue(lua, 3 + layer);
            }
            lua_pushnumber(lua, work->values[layer][i % TILE]);
            if (as_table) {
                lua_rawset(lua, 2);
            }
        }
        if (as_table) {
            lua_pushvalue(lua, 2);
        }
        lua_call(lua, as_table ? 1 : LAYERS, 1);
        work->results[i % TILE] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
}

static void run_plain_with_table(void *context) {
    run_plain(context, true);
}

static void run_plain_with_numbers(void *context) {
    run_plain(context, false);
}

static void load_plain(job *work, const char *source) {
    lua_settop(work->lua, 0);
    if (luaL_dostring(work->lua, source)) {
        bench_fail("%s", lua_tostring(work->lua, -1));
    }
    lua_getglobal(work->lua, "f");
    lua_newtable(work->lua);
    for (int layer = 0; layer < LAYERS; layer++) {
        lua_pushstring(work->lua, layers[layer].name);
    }
}

static void freeze(lua_State *lua, void *context) {
    lua_getglobal(lua, "f");
    ((job *)context)->function = eco_sandbox_freeze(lua, -1);
}

static void load_routine(job *work, const char *source) {
    eco_sandbox *sandbox = eco_sandbox_create("bench", work->arena, work->report);
    eco_binding binding = {LAYERS, layers, NULL, ECO_RESULT_NUMBER, 1};
    if (sandbox && eco_sandbox_run(sandbox, source, strlen(source)) &&
        eco_sandbox_do(sandbox, freeze, work) && work->function) {
        work->routine = eco_routine_bind(work->function, &binding, work->arena, work->report);
    }
    eco_sandbox_destroy(sandbox);
    if (eco_report_count(work->report) > 0) {
        bench_fail("%s", eco_report_message(work->report, 0)->line);
    }
}

static void measure(bench_run *bench, const char *name, void (*run)(void *), job *work) {
    bench_measure(bench, &(bench_case){.name = name,
                                       .size = (size_t)TILES * TILE,
                                       .units = (double)TILES * TILE,
                                       .unit = "site",
                                       .run = run,
                                       .context = work});
}

static void fill_tile(job *work) {
    for (size_t i = 0; i < TILE; i++) {
        size_t row = i / SIDE;
        work->x[i] = work->axis[i % SIDE] = 8 * (double)(i % SIDE);
        work->z[i] = 8 * (double)row;
        for (size_t layer = 0; layer < LAYERS; layer++) {
            /* Runs of equal sites, so that Lua's branches are as predictable as on real ground. */
            float share = (float)eco_hash_unit(eco_hash(layer, i / SIDE));
            work->values[layer][i] = eco_mix(ranges[layer][0], ranges[layer][1], share);
        }
    }
}

BENCH(script) {
    job *work = bench_allocate(1, sizeof *work);
    work->arena = eco_arena_create();
    work->report = eco_report_create();
    work->machine = eco_machine_create();
    work->lua = luaL_newstate();
    bench_need(work->arena && work->report && work->machine && work->lua);
    fill_tile(work);
    load_routine(work, biome);
    measure(bench, "script.biome.compiled", run_compiled, work);
    measure(bench, "script.biome.interpreted", run_interpreted, work);
    load_plain(work, biome);
    measure(bench, "script.biome.lua-table", run_plain_with_table, work);
    load_plain(work, biome_of_numbers);
    measure(bench, "script.biome.lua-arguments", run_plain_with_numbers, work);
    load_routine(work, relief);
    measure(bench, "script.relief.compiled", run_compiled, work);
    measure(bench, "script.relief.interpreted", run_interpreted, work);

    lua_close(work->lua);
    eco_machine_destroy(work->machine);
    eco_report_destroy(work->report);
    eco_arena_destroy(work->arena);
    free(work);
}
