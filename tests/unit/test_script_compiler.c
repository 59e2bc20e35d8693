#include "scripting.h"

#include "script/program.h"

#include <math.h>

static const eco_routine *compile(stand *on, const char *prelude, const char *body) {
    const char *source = eco_arena_format(on->arena, "%s function f(site)\n%s\nend", prelude, body);
    const eco_routine *routine = bind_function(on, load_function(on, source));
    assert_no_messages(on->report);
    return routine;
}

static void assert_compiled(const eco_routine *routine) {
    eco_place place;
    const char *obstacle = eco_routine_obstacle(routine, &place);
    if (obstacle) {
        fail_msg("line %d: %s", place.line, obstacle);
    }
}

/* With no machine, any use of the interpreter would crash. */
static void run_without_lua(stand *on, const eco_routine *routine) {
    assert_compiled(routine);
    eco_machine *machine = on->machine;
    on->machine = NULL;
    assert_true(run_routine(on, routine, false));
    on->machine = machine;
}

static void ordinary_lua_compiles(void **state) {
    /* At site 70, height is 20, rain 935, x 60, z 50 and the biome forest. */
    static const struct {
        const char *prelude;
        const char *body;
        double expected;
    } cases[] = {
        {"", "if site.height < 0 then return 1 elseif site.rain > 930 then return 2 end return 3",
         2},
        {"", "if site.rain < 0 then error('rain of ' .. site.rain) end return 4", 4},
        {"", "return site.x >= -1e6 and 5 or error(string.format('%g', site.x))", 5},
        {"", "local stop = error if site.rain < 0 then stop('dry') end return 6", 6},
        {"", "return site.biome == 'forest' and site.height or -1", 20},
        {"", "local kind = site.x > 0 and 'bog' or 'forest' return kind ~= site.biome", 1},
        {"", "return site.height // 3 + site.x % 7 + math.floor(site.rain / 100) ^ 2", 91},
        {"",
         "local s = 0 for i = 1, 4 do if i * 15 > site.x - 10 then break end s = s + i end "
         "return s",
         6},
        {"",
         "local s, i = 0, 0 while i < 4 do i = i + 1 if site.x > i * 20 then s = s + i end end "
         "return s",
         3},
        {"",
         "local s = 0 for i = 1, 3 do if site.x == 30 * i then goto on end s = s + i ::on:: end "
         "return s",
         4},
        {"local wet = {bog = 1, forest = 0.5, tundra = 0.25}", "return wet[site.biome]", 0.5},
        {"local wet = {a = 0, b = 0, c = 0, forest = 7, tundra = 0.25}",
         "return wet[site.biome] or 0", 7},
        {"local t = {} for i = 0, 999 do t[i] = i * i end",
         "return t[math.floor(math.abs(site.height))]", 400},
        {"local bands = {{top = 10, v = 1}, {top = 30, v = 2}, {top = math.huge, v = 3}}",
         "for _, band in ipairs(bands) do if site.height < band.top then return band.v end end", 2},
        {"local weights = {rain = 2, height = 10}",
         "local s = 0 for name, w in pairs(weights) do s = s + w * site[name] end return s", 2070},
        {"local function at(x, z) return {x = x, z = z} end",
         "local p = at(site.x, site.z) if p.x > 0 then p.z = p.z + 1 end return p.z", 51},
        {"",
         "local t = {} for i = 1, 3 do table.insert(t, i * site.x) end "
         "return math.max(table.unpack(t)) + #t",
         183},
        {"local function power(b, n) return n == 0 and 1 or b * power(b, n - 1) end",
         "return power(site.height, 3)", 8000},
        {"local function count(...) return select('#', ...) end", "return count(site, nil, 1)", 3},
        {"", "local h = site.height local function twice() return 2 * h end return twice()", 40},
        {"", "local s = 0 for i = 1, 3 do s = s + site:noise('n' .. i, 10 ^ i) end return s < 9",
         1},
        {"", "if site.height > 1e6 then error('too high') end return site.z", 50},
    };
    stand *on = *state;
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        run_without_lua(on, compile(on, cases[i].prelude, cases[i].body));
        if (on->results[0][70] != cases[i].expected) {
            fail_msg("%s gave %g", cases[i].body, on->results[0][70]);
        }
    }
}

static void obstacles_have_a_reason_and_a_line(void **state) {
    static const char *const cases[][2] = {
        {"local h = site.x while h > 1 do h = h / 2 end return h",
         "a loop is not of a fixed length"},
        {"local n = 0 for i = 1, site.x do n = n + 1 end return n", "the start, end or step of a"},
        {"return site:noise('a', site.rain)", "the wavelength, octaves or spacing of a pattern"},
        {"return math.floor(site.x) & 1", "it uses a bitwise operator"},
        {"return site.biome:find('o') or 0", "it calls a method of a string"},
        {"return tonumber('3')", "it calls tonumber"},
        {"return site.biome < 'c'", "puts strings in order"},
        {"return math.maxinteger + 1", "an integer of more than 52 bits"},
        {"local t = {} t[site.x] = 1 return 1", "it writes to a table with a key that varies"},
        {"local n = 0 local function g() n = 1 end g() return n", "an inner function sets a local"},
        {"local n = 0 local function g() return n end n = 1 return g()", "a local changes after"},
        {"local function g(h) return h < 1 and h or g(h / 2) end return g(site.x)", "a recursion"},
    };
    stand *on = *state;
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        const eco_routine *routine = compile(on, "", cases[i][0]);
        eco_place place;
        const char *obstacle = eco_routine_obstacle(routine, &place);
        if (!obstacle || !strstr(obstacle, cases[i][1])) {
            fail_msg("%s: %s", cases[i][0], obstacle ? obstacle : "compiled");
        }
        assert_string_equal(place.file, "mod.lua");
        assert_int_equal(place.line, 2);
        assert_true(run_routine(on, routine, false));
    }
}

static void integers_keep_their_rules(void **state) {
    stand *on = *state;
    on->binding.result_count = 2;
    run_without_lua(on, compile(on, "", "return math.floor(site.height) * 0, site.height * 0"));
    assert_false(signbit(on->results[0][0]));
    assert_true(signbit(on->results[1][0]));

    /* Where the product outgrows a double, the interpreter takes over, and it wraps around. */
    const eco_routine *routine =
        compile(on, "", "local n = math.floor(site.height) * 100000007 return n * n % 1000, 0");
    assert_compiled(routine);
    assert_true(run_routine(on, routine, false));
    for (int i = 0; i < SITES; i++) {
        uint64_t factor = (uint64_t)((i - 50) * 100000007LL);
        assert_true(on->results[0][i] ==
                    (double)(((int64_t)(factor * factor) % 1000 + 1000) % 1000));
    }
}

static void remainders_are_exact(void **state) {
    stand *on = *state;
    const eco_routine *routine = compile(on, "", "return math.fmod(site.x, site.z)");
    on->batch = eco_batch_points(SITES, on->x, on->z);
    for (uint64_t round = 0; round < 2000; round++) {
        for (uint64_t i = 0; i < SITES; i++) {
            uint64_t bits = eco_hash(round, i << 32);
            on->z[i] = ldexp(eco_hash_unit(bits) - 0.5, round % 50 ? 3 : (int)(bits % 1900) - 950);
            double times = ldexp(eco_hash_unit(eco_hash(bits, 1)), (int)(bits % 30));
            /* Whole multiples and their neighbours are where a quotient rounds the wrong way. */
            double multiple = floor(times) * on->z[i];
            double choices[] = {-times * on->z[i], multiple, nextafter(multiple, 0)};
            on->x[i] = choices[i % 3];
        }
        run_without_lua(on, routine);
        for (int i = 0; i < SITES; i++) {
            assert_int_equal(eco_double_bits(on->results[0][i]),
                             eco_double_bits(fmod(on->x[i], on->z[i])));
        }
    }
}

static void constants_fold_and_equal_parts_are_shared(void **state) {
    stand *on = *state;
    const eco_routine *routine = compile(
        on, "local k = {scale = 3} local function g(s) return s:noise('a', 9) * k.scale ^ 2 end",
        "local unused = site:noise('b', 9) + site.rain return g(site) + g(site)");
    assert_int_equal(routine->program->pattern_count, 1);
    assert_int_equal(routine->program->step_count, 3);

    /* Two loads, four comparisons, and one select that has no comparison of its own. */
    routine = compile(on, "",
                      "if site.height < 0 then return 5 end\n"
                      "if site.height < 9 and site.rain > 2 then return 6 end\n"
                      "if site.height < 20 then return 7 end return 8");
    assert_int_equal(routine->program->step_count, 7);
}

static void a_mask_changes_no_value(void **state) {
    stand *on = *state;
    const eco_routine *routine =
        compile(on, "",
                "return site:noise('a', 70, 3) + site:cell('b', 50) + (site.biome == 'bog' and "
                "site.rain or site.z)");
    double whole[SITES];
    run_without_lua(on, routine);
    memcpy(whole, on->results[0], sizeof whole);
    uint8_t mask[SITES];
    on->mask = mask;
    for (int every = 2; every < SITES; every += 7) {
        for (int i = 0; i < SITES; i++) {
            mask[i] = (SITES - 1 - i) % every == 0;
            on->results[0][i] = 0;
        }
        run_without_lua(on, routine);
        for (int i = 0; i < SITES; i++) {
            assert_true(!mask[i] || on->results[0][i] == whole[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAND_TEST(ordinary_lua_compiles),
        STAND_TEST(obstacles_have_a_reason_and_a_line),
        STAND_TEST(integers_keep_their_rules),
        STAND_TEST(remainders_are_exact),
        STAND_TEST(constants_fold_and_equal_parts_are_shared),
        STAND_TEST(a_mask_changes_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
