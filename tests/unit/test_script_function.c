#include "scripting.h"

#include <ecotone/noise.h>
#include <math.h>
#include <string.h>

static const eco_place in_yaml = {"world.yaml", 12, 20};

static const eco_function *from_text(stand *on, const char *text) {
    eco_sandbox *sandbox = eco_sandbox_create(NULL, on->arena, on->report);
    assert_non_null(sandbox);
    const eco_function *function = eco_function_from_text(sandbox, text, in_yaml);
    eco_sandbox_destroy(sandbox);
    return function;
}

static bool run_text(stand *on, const char *text) {
    return run_routine(on, bind_function(on, from_text(on, text)), false);
}

static void assert_ran(const stand *on, bool ran) {
    assert_no_messages(on->report);
    assert_true(ran);
}

static void expressions_read_bare_names(void **state) {
    stand *on = *state;
    assert_ran(on, run_text(on, "height - 0.01 * math.abs(x - 1000) -- tilt\r\n"
                                "+ (biome == 'bog' and site.z or rain) -- more"));
    for (int i = 0; i < SITES; i++) {
        double last = i % 3 == 0 ? on->z[i] : on->rain[i];
        assert_true(on->results[0][i] == on->height[i] - 0.01 * fabs(on->x[i] - 1000) + last);
    }
}

static void functions_see_later_helpers_and_cycles(void **state) {
    stand *on = *state;
    on->binding.result_count = 3;
    assert_ran(on, run_source(on, "local ring = {step = 2, 5, 6} ring.self = ring\n"
                                  "function f(site) return even(math.abs(site.height)), "
                                  "ring.self.self.step + #ring, ring.self == ring end\n"
                                  "function even(n) return n == 0 or odd(n - 1) end\n"
                                  "function odd(n) return n ~= 0 and even(n - 1) end"));
    for (int i = 0; i < SITES; i++) {
        assert_true(on->results[0][i] == (i % 2 == 0));
        assert_true(on->results[1][i] == 4 && on->results[2][i] == 1);
    }
}

static void noise_and_cells_use_named_streams(void **state) {
    stand *on = *state;
    on->binding.result_count = 3;
    float expected[3][SITES];
    eco_noise noise = eco_noise_defaults();
    noise.stream = eco_hash_name(77, "hills");
    noise.wavelength = 90;
    noise.octaves = 3;
    eco_noise_sample(&noise, &on->batch, expected[0]);
    eco_noise_cells(&(eco_noise){.stream = eco_hash_name(77, "pits"), .wavelength = 40}, &on->batch,
                    expected[1], expected[2]);
    const eco_function *functions[] = {
        from_text(on, "noise('hills', 90, 3), cell('pits', 40)"),
        load_function(on, "function f(s) return s:noise('hills', 90, 3), s:cell('pits', 40) end")};
    for (int way = 0; way < 4; way++) {
        assert_ran(on, run_routine(on, bind_function(on, functions[way / 2]), way % 2));
        for (int i = 0; i < 3 * SITES; i++) {
            assert_true(on->results[i % 3][i / 3] == expected[i % 3][i / 3]);
        }
    }
}

static void noise_and_cells_wrap_with_the_world(void **state) {
    stand *on = *state;
    on->binding.result_count = 3;
    on->binding.extent = (eco_extent){true, true, {0, 0, 200, 250}};
    assert_ran(on, run_text(on, "noise('hills', 70, 2), cell('pits', 45)"));
    for (int result = 0; result < 3; result++) {
        const double *values = on->results[result];
        assert_true(fabs(values[1] - values[8]) > 1e-3);
        for (int i = 0; i < 7; i++) {
            assert_true(fabs(values[i] - values[i + 20]) < 1e-3);
            assert_true(fabs(values[i] - values[i + 10 * SITE_COLUMNS]) < 1e-3);
        }
    }
    /* A distance changes no faster than the position, across the seam too. */
    for (int i = 1; i < SITES; i++) {
        assert_true(i % SITE_COLUMNS == 0 ||
                    fabs(on->results[1][i] - on->results[1][i - 1]) < 10.01);
    }
}

static void params_are_a_constant_table(void **state) {
    stand *on = *state;
    const eco_value items[] = {{ECO_INTEGER, .key = "count", .number = 3},
                               {ECO_BOOLEAN, .key = "on", .number = 1},
                               {ECO_TEXT, .key = "place", .text = "bog"},
                               {ECO_NUMBER, .key = "step", .number = 0.5}};
    const eco_value *pointers[] = {&items[0], &items[1], &items[2], &items[3]};
    eco_value params = {ECO_RECORD, .count = 4, .items = pointers};
    on->binding.params = &params;
    const eco_routine *routine =
        bind_function(on, load_function(on, "function f(site, p) return p.on and site.biome == "
                                            "p.place and p.count * p.step end"));
    for (int interpret = 0; interpret < 2; interpret++) {
        assert_ran(on, run_routine(on, routine, interpret));
        assert_true(on->results[0][3] == 1.5 && on->results[0][4] == 0);
    }
    assert_false(run_source(on, "function f(site, p)\np.count = 1 end"));
    assert_reported(on->report, "mod.lua:2: error: a table from outside the function is changed");
}

static void failures_name_the_first_site(void **state) {
    static const struct {
        const char *body;
        const char *message;
    } mistakes[] = {
        {"return math.sqrt(9 - site.height)", "mod.lua:1: error: the function returned NaN instead "
                                              "of a finite number, at x = -40, z = 50"},
        {"return 1 / site.height",
         "returned infinity instead of a finite number, at x = 130, z = 25"},
        {"if site.height < 0 then return 1 end", "returned nothing instead"},
        {"return site.biome", "returned a string instead"},
        {"return site.hieght", "mod.lua:2: error: the site has no layer \"hieght\" (did you mean "
                               "\"height\"?), at x = -100, z = 0"},
        {"return hieght", "mod.lua:2: error: unknown global \"hieght\""},
        {"return math.random()", "mod.lua:2: error: \"math.random\" is not available"},
        {"return site.x > 0 and site.biome + 1", "mod.lua:2: error: attempt to"},
        {"assert(site.x < 20, 'too far') return 1", "mod.lua:2: error: too far, at x = 20, z = 0"},
        {"return 1 // math.floor(site.x)", "attempt to divide by zero, at x = 0, z = 0"},
        {"return site:noise(9)", "mod.lua:2: error: site:noise takes a name, a wavelength"},
        {"return site:noise('a', 0)", "the wavelength of site:noise must be from 0.001"},
        {"return site:noise('a', 9, 25)", "the octaves of site:noise must be a whole number"},
        {"return site:cell('a', -1)", "the spacing of site:cell must be"},
    };
    stand *on = *state;
    for (size_t i = 0; i < ECO_COUNT(mistakes); i++) {
        clear_stand(on);
        assert_false(run_source(
            on, eco_arena_format(on->arena, "function f(site)\n%s\nend", mistakes[i].body)));
        assert_reported(on->report, mistakes[i].message);
        assert_int_equal(eco_report_count(on->report), 1);
    }
}

static void expressions_report_where_they_are_written(void **state) {
    stand *on = *state;
    assert_null(from_text(on, "height +"));
    assert_reported(on->report,
                    "world.yaml:12:20: error: in the Lua expression: unexpected symbol");
    assert_null(from_text(on, "1 end, function() return 2"));
    assert_null(from_text(on, " \n"));
    assert_reported(on->report, "world.yaml:12:20: error: in the Lua expression: it is empty");
    assert_false(run_text(on, "1 +\n\nrian"));
    assert_reported(on->report, "world.yaml:14: error: the site has no layer \"rian\"");
}

static void masked_sites_cannot_fail(void **state) {
    stand *on = *state;
    uint8_t mask[SITES];
    on->mask = mask;
    for (int every = 1; every <= 16; every *= 4) {
        for (int i = 0; i < SITES; i++) {
            mask[i] = i >= 50 && i % every == 0 ? 7 : 0;
        }
        assert_ran(on, run_text(on, "math.sqrt(height)"));
        assert_true(on->results[0][64] == sqrt(14));
    }
}

static void nil_scores_zero(void **state) {
    stand *on = *state;
    on->binding.result = ECO_RESULT_SCORE;
    assert_ran(on, run_source(on, "function f(site) if site.height > 0 then return true end end"));
    assert_true(on->results[0][50] == 0 && on->results[0][51] == 1);
}

/* Uncertain names have a question mark. */
static void assert_mentions(stand *on, const eco_function *function, const char *expected) {
    assert_no_messages(on->report);
    size_t count = 0;
    const eco_mention *mentions = eco_function_mentions(function, &count);
    const char *found = "";
    for (size_t i = 0; i < count; i++) {
        found = eco_arena_format(on->arena, "%s%s%s%s", found, i > 0 ? " " : "", mentions[i].name,
                                 mentions[i].certain ? "" : "?");
    }
    assert_string_equal(found, expected);
}

static void mentions_are_tight_where_the_site_can_be_followed(void **state) {
    static const char *const cases[][2] = {
        {"function f(s, p) return s.rain + s.x + p.height + s:noise('slope', 9) end", "rain"},
        {"local lib = {height = 2, unused = function(s) return s.slope end}\n"
         "function lib.wet(k, s) return k * s.rain end\n"
         "function f(s) if s.biome == 'water' then return lib.wet(lib.height, s) end end",
         "biome rain"},
        {"function f(s) local t = s local function g() return t.rain end return g() end", "rain"},
        {"local function g(s, n) return n > 0 and g(s, n - 1) or s.rain end\n"
         "function f(s) for i = 1, 2 do g(s, i > 1 and 1 or 2) end end",
         "rain"},
        {"local key = 'rain' function f(s) return s[key] end", "rain"},
        {"local keys = {'rain'} function f(s) for _, k in ipairs(keys) do return s[k] end end",
         "ipairs? rain?"},
        {"local t = {depth = 1} function f(s) local u = s.x > 0 and s or t return u.depth end",
         "depth?"},
        {"function f(s) local box = {s} return box[1].rain + s.height end", "height rain?"},
        {"function f(s) local t for i = 1, 2 do if t then return t.rain end t = s end end",
         "rain?"},
        {"function f(s) local t local function g() return t.rain end t = s return g() end",
         "rain?"},
        {"function f(s) s = {rain = 1} return s.rain end", "rain?"},
        {"function f(...) return (...).rain end", "rain?"},
        {"local function id(s) return s end function f(s) return id(s).rain end", "rain?"},
    };
    stand *on = *state;
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        assert_mentions(on, load_function(on, cases[i][0]), cases[i][1]);
    }
    const eco_function *formula = from_text(on, "math.max(rain, noise('a', 9)) +\nsite.hieght + z");
    assert_mentions(on, formula, "hieght rain");
    size_t count = 0;
    assert_int_equal(eco_function_mentions(formula, &count)->place.line, 13);
}

static bool same_digest(stand *on, const char *first, const char *second) {
    return eco_digest_equal(eco_function_digest(load_function(on, first)),
                            eco_function_digest(load_function(on, second)));
}

static void digests_follow_meaning(void **state) {
    stand *on = *state;
    assert_true(same_digest(on, "local k = 2 function f(s) return k * s.x end",
                            "other = 1 local a, scale = 1, 2\n-- note\nfunction f(site)\n"
                            "return scale * site.x\nend"));
    static const char *const changes[][3] = {
        {"local k = %s function f() return k end", "2", "2.0"},
        {"t = {{%s}} function f() return t[1][1] end", "1", "2"},
        {"function g() return %s end function f() return g() end", "'a'", "'b'"},
        {"local g = math.%s function f() return g(1) end", "sin", "cos"},
        {"local a, b = {}, {} a.b, b.a, b.n = b, a, %s function f() return a.b.n end", "1", "2"},
        {"local a, b = {}, {} local c = %s function f() return c == a end", "a", "b"},
    };
    for (size_t i = 0; i < ECO_COUNT(changes); i++) {
        const char *hole = strstr(changes[i][0], "%s");
        const char *sources[2];
        for (int side = 0; side < 2; side++) {
            sources[side] = eco_arena_format(on->arena, "%.*s%s%s", (int)(hole - changes[i][0]),
                                             changes[i][0], changes[i][1 + side], hole + 2);
        }
        assert_true(same_digest(on, sources[0], sources[0]));
        assert_false(same_digest(on, sources[0], sources[1]));
    }
}

static void freeze_all(lua_State *lua, void *context) {
    (void)context;
    lua_getglobal(lua, "all");
    for (lua_Integer i = 1; lua_rawgeti(lua, 1, i) != LUA_TNIL; i++) {
        assert_non_null(eco_sandbox_freeze(lua, -1));
        lua_pop(lua, 1);
    }
}

/* A copy for each function would take 10 GB, and run out of steps long before. */
static void what_functions_share_is_frozen_once(void **state) {
    stand *on = *state;
    const char *source =
        "local big = {} for i = 1, 1e5 do big[i] = i end\n"
        "local function pick(s, i) return big[i] + s.rain end\n"
        "all = {} for i = 1, 2000 do all[i] = function(s) return pick(s, i) end end";
    eco_sandbox *sandbox = eco_sandbox_create("mod.lua", on->arena, on->report);
    assert_ran(on, eco_sandbox_run(sandbox, source, strlen(source)));
    assert_ran(on, eco_sandbox_do(sandbox, freeze_all, NULL));
    eco_sandbox_destroy(sandbox);
    assert_true(eco_arena_size(on->arena) < 16 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAND_TEST(expressions_read_bare_names),
        STAND_TEST(functions_see_later_helpers_and_cycles),
        STAND_TEST(noise_and_cells_use_named_streams),
        STAND_TEST(noise_and_cells_wrap_with_the_world),
        STAND_TEST(params_are_a_constant_table),
        STAND_TEST(failures_name_the_first_site),
        STAND_TEST(expressions_report_where_they_are_written),
        STAND_TEST(masked_sites_cannot_fail),
        STAND_TEST(nil_scores_zero),
        STAND_TEST(mentions_are_tight_where_the_site_can_be_followed),
        STAND_TEST(digests_follow_meaning),
        STAND_TEST(what_functions_share_is_frozen_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
