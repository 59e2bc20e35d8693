/* Loads Lua functions and runs them on a small batch of sites. */
#ifndef SCRIPTING_H
#define SCRIPTING_H

#include "script/sandbox.h"
#include "script/script.h"
#include "testing.h"

/* The sites are a grid with neither side a multiple of any vector. */
enum { SITE_COLUMNS = 27, SITE_ROWS = 11, SITES = SITE_COLUMNS * SITE_ROWS };

/* At site i: x = 10 (i % 27) - 100, z = 25 (i / 27), height = i - 50, rain = 900 + 0.5 i, and biome
 * is bog, forest and tundra in turn. A test may change any of it. */
typedef struct stand {
    eco_arena *arena;
    eco_report *report;
    eco_machine *machine;
    eco_binding binding;
    eco_batch batch;
    double column_x[SITE_COLUMNS];
    double row_z[SITE_ROWS];
    double x[SITES];
    double z[SITES];
    float height[SITES];
    float rain[SITES];
    eco_label biome[SITES];
    const uint8_t *mask;
    double results[ECO_MAX_RESULTS][SITES];
} stand;

int open_stand(void **state);
int close_stand(void **state);
#define STAND_TEST(test) cmocka_unit_test_setup_teardown(test, open_stand, close_stand)

/* Drops the messages, functions and routines so far. */
void clear_stand(stand *on);
/* Runs `source` as the file "mod.lua". */
bool run_script(stand *on, const char *source);
/* The same, and freezes its global `f`. NULL after a mistake. */
const eco_function *load_function(stand *on, const char *source);
const eco_routine *bind_function(stand *on, const eco_function *function);
/* With `interpret`, even if it is compiled. */
bool run_routine(stand *on, const eco_routine *routine, bool interpret);
/* Loads, binds and runs `f`. */
bool run_source(stand *on, const char *source);

#endif
