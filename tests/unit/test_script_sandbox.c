#include "scripting.h"

#include <string.h>

static void assert_mistakes(stand *on, const mistake *mistakes, size_t count, bool per_site) {
    for (size_t i = 0; i < count; i++) {
        clear_stand(on);
        if ((per_site ? run_source : run_script)(on, mistakes[i].source)) {
            fail_msg("accepted: %s", mistakes[i].source);
        }
        assert_reported(on->report, mistakes[i].message);
    }
}

static void assert_runs(stand *on, const char *source) {
    bool ran = run_script(on, source);
    assert_no_messages(on->report);
    assert_true(ran);
}

static void mistakes_have_their_line(void **state) {
    static const mistake mistakes[] = {
        {"\nlocal = 3", "mod.lua:2: error: <name> expected near '='"},
        {"\xef\xbb\xbf\r\n\r\nerror('mine')", "mod.lua:3: error: mine"},
        {"\nerror('bare', 0)", "mod.lua:2: error: bare"},
        {"local function g() error('up', 2) end\n\ng()", "mod.lua:3: error: up"},
        {"\nerror({})", "mod.lua:2: error: the script raised a table as an error"},
        {"size = 1\nreturn sise",
         "mod.lua:2: error: unknown global \"sise\" (did you mean \"size\""},
        {"return math.flor(1)", "unknown name \"math.flor\" (did you mean \"floor\"?)"},
        {"\nreturn 2 ^ {}", "mod.lua:2: error: attempt to perform arithmetic on a table value"},
        {"return true ^ 2", "mod.lua:1: error: attempt to perform arithmetic on a boolean value"},
        {"\x1bLuaT", "mod.lua:1: error: this is Lua bytecode"},
        {"\xff\xfex", "mod.lua:1: error: the file is UTF-16"},
        {"for _ in pairs({[{}] = 1}) do end", "mod.lua:1: error: a table has a table as a key"},
    };
    assert_mistakes(*state, mistakes, ECO_COUNT(mistakes), false);
}

static void the_outside_is_out_of_reach(void **state) {
    static const mistake mistakes[] = {
        {"io.open('x')", "mod.lua:1: error: \"io\" is not available: a script cannot reach files"},
        {"os.time()", "\"os\" is not available"},
        {"debug.sethook()", "\"debug\" is not available"},
        {"load('')", "\"load\" is not available"},
        {"require 'x'", "\"require\" is not available"},
        {"dofile 'x'", "\"dofile\" is not available"},
        {"collectgarbage()", "\"collectgarbage\" is not available"},
        {"setmetatable({}, {__gc = print})", "plain tables, without metatables"},
        {"return ('').dump", "\"string.dump\" is not available"},
        {"math.random()", "use site:noise, or the second result of site:cell"},
        {"return ('%p'):format({})", "addresses differ between runs"},
    };
    assert_mistakes(*state, mistakes, ECO_COUNT(mistakes), false);
}

static void loading_has_limits(void **state) {
    static const mistake mistakes[] = {
        {"\nwhile true do end",
         "mod.lua:2: error: the script runs too long: the limit is 50000000"},
        {"\nlocal s = 'x' while true do s = s .. s end", "mod.lua:2: error: a string is too long"},
        {"local t, s = {}, ('x'):rep(1e6)\nwhile true do pcall(function() t[#t + 1] = s .. #t end) "
         "end",
         "mod.lua:2: error: the script uses too much memory: the limit is 256 MiB"},
        {"local function g() return 1 + g() end g()", "mod.lua:1: error: stack overflow"},
    };
    assert_mistakes(*state, mistakes, ECO_COUNT(mistakes), false);
}

static void nothing_outruns_the_budget(void **state) {
    static const char *const bodies[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(error, function() while true do end end)",
        "while true do xpcall(function() while true do end end, tostring) end",
        "string.rep('', 1e18)",
        "table.move({}, 1, 1e15, 2)",
        "table.move({}, 1 << 62, (1 << 62) + 10000000, 2)",
        "table.concat({}, '', 1, 1e15)",
        "table.unpack({}, 1, 1e7)",
        "local t = {1} for i = 1, 1e5 do table.insert(t, 1, i) end",
        "local t = {} for i = 1, 9e4 do t[i] = -i end table.sort(t)",
        "local t = {} for i = 1, 1e4 do t[i] = i end for _ in next, t do end",
        "local s = ('a'):rep(1e5) s:find(s .. 'b', 1, true)",
        "local s = ('a'):rep(1e5) while true do local _ = s .. s end",
        "local s = ('a'):rep(1e4) s:gsub('', ('%0'):rep(1e4))",
    };
    stand *on = *state;
    for (size_t i = 0; i < ECO_COUNT(bodies); i++) {
        clear_stand(on);
        assert_false(
            run_source(on, eco_arena_format(on->arena, "function f()\n%s\nend", bodies[i])));
        assert_reported(on->report, "mod.lua:2: error: the script runs too long: the limit is "
                                    "1000000 steps (is a loop endless?), at x = -100, z = 0");
    }
    static const mistake patterns[] = {
        {"('a'):rep(60):find(('a*'):rep(30) .. 'b')", "mod.lua:1: error: this pattern could take"},
        {"('a'):rep(60):match(('a?'):rep(60) .. 'b')", "this pattern could take too long"},
        {"('a'):rep(1e5):gsub('[a%]]-.-b', '')", "this pattern could take too long"},
        {"for _ in ('('):rep(1e6):gmatch('%b()') do end", "this pattern could take too long"},
    };
    assert_mistakes(on, patterns, ECO_COUNT(patterns), false);
}

static void each_site_has_its_own_budget(void **state) {
    stand *on = *state;
    assert_true(
        run_source(on, "function f() local n = 0 for i = 1, 1e4 do n = n + i end return n end"));
    assert_true(on->results[0][SITES - 1] == 50005000);
}

static void order_is_fixed(void **state) {
    assert_runs(
        *state,
        "local t = {b = 1, ab = 1, a = 1, [2.5] = 1, [-1] = 1, [true] = 1, [false] = 1, 1, 1, 1}\n"
        "local by_pairs, by_next = {}, {}\n"
        "for k in pairs(t) do by_pairs[#by_pairs + 1] = tostring(k) end\n"
        "for k in next, t do by_next[#by_next + 1] = tostring(k) end\n"
        "assert(table.concat(by_pairs, ' ') == 'false true -1 1 2 2.5 3 a ab b')\n"
        "assert(table.concat(by_next, ' ') == table.concat(by_pairs, ' '))\n"
        "local seen = 0\n"
        "for k in pairs(t) do t.b = nil t[k] = nil seen = seen + 1 end\n"
        "assert(seen == 9 and next(t) == nil)\n"
        "local list = {}\n"
        "for i = 1, 1000 do list[i] = {key = i * 7 % 10, index = i} end\n"
        "table.sort(list, function(a, b) return a.key < b.key end)\n"
        "for i = 2, #list do\n"
        "  local a, b = list[i - 1], list[i]\n"
        "  assert(a.key < b.key or (a.key == b.key and a.index < b.index))\n"
        "end\n"
        "local words = {'b', 'B', 'a'} table.sort(words) assert(table.concat(words) == 'Bab')\n"
        "assert(tostring({}) .. tostring(print) == 'tablefunction')\n"
        "assert(('%s %5.1f'):format({}, 2.25) == 'table   2.2' and tostring(0 / 0) == 'nan')");
}

static void ordinary_lua_works(void **state) {
    assert_runs(*state,
                "assert(select('#', pcall(math.modf, 1.5)) == 3 and not pcall(error))\n"
                "local ok, text = xpcall(error, function(e) return e .. '!' end, 'no', 0)\n"
                "assert(not ok and text == 'no!' and select(2, xpcall(math.abs, error, -2)) == 2)\n"
                "assert(select(2, ('wind_pine'):match('^(%w+)_(%w+)$')) == 'pine')\n"
                "local n = 0 for word in ('ab, '):rep(500):gmatch('[^, ]+') do n = n + 1 end\n"
                "assert(n == 500 and ('a b'):gsub(' ', '_') == 'a_b')\n"
                "assert(math.clamp(5, 0, 2) == 2 and math.mix(10, 20, 0.25) == 12.5)\n"
                "assert(math.smoothstep(0, 4, 1) == 0.15625 and math.smoothstep(4, 0, 9) == 0)\n"
                "assert(math.log(1000, 10) == 3 and math.log(8, 2) == 3)");
}

static void powers_group_as_in_lua(void **state) {
    assert_runs(*state, "assert(2 ^ 3 ^ 2 == 512 and -2 ^ 2 == -4 and 2^-2^2 == 1 / 16)\n"
                        "assert(2 * 3 ^ 2 == 18 and (2 ^ 3) ^ 2 == 64 and '2' ^ '3' == 8)\n"
                        "assert(math.type(2 ^ 2) == 'float' and 2 ^ (3 ^ 1 + 1 ^ 5) == 16)\n"
                        "assert(#'^' + #\"\\\"^\" + #[[^]] + #[=[]]^]=] == 7) -- it's ^\n"
                        "--[==[ \" ]] ]==] assert((#'\\\\') ^ 2 == 1 and #'^' == 1)");
}

static void maths_has_the_reproducible_bits(void **state) {
    stand *on = *state;
    for (int i = 1; i <= 300; i++) {
        double a = i * 0.37;
        double b = 1.0 / i + 0.3;
        assert_runs(on,
                    eco_arena_format(
                        on->arena,
                        "local a, b = %a, %a assert(a ^ b == %a and %a ^ %a == a ^ b)\n"
                        "assert(math.sin(a) == %a and math.cos(a) == %a and math.tan(a) == %a)\n"
                        "assert(math.exp(b) == %a and math.log(a) == %a)\n"
                        "assert(math.atan(a, b) == %a and math.asin(b / 2) == %a)",
                        a, b, eco_pow(a, b), a, b, eco_sin(a), eco_cos(a), eco_tan(a), eco_exp(b),
                        eco_log(a), eco_atan2(a, b), eco_asin(b / 2)));
    }
}

static void print_makes_notes_while_loading(void **state) {
    stand *on = *state;
    assert_true(run_source(on, "\nprint('size', 3, {})\nfunction f() print('site') return 1 end"));
    assert_int_equal(eco_report_count(on->report), 1);
    assert_reported(on->report, "mod.lua:2: note: size 3 table");
}

static int declare(lua_State *lua) {
    lua_pushinteger(lua, eco_sandbox_place(lua).line);
    return 1;
}

static void add_declare(lua_State *lua, void *context) {
    (void)context;
    lua_register(lua, "declare", declare);
}

static void freeze_f(lua_State *lua, void *context) {
    (void)context;
    lua_getglobal(lua, "f");
    assert_null(eco_sandbox_freeze(lua, -1));
}

static void the_host_adds_functions(void **state) {
    stand *on = *state;
    const char *source = "\nassert(declare() == 2)\nfunction f()\nreturn declare() end";
    eco_sandbox *sandbox = eco_sandbox_create("mod.lua", on->arena, on->report);
    assert_true(eco_sandbox_do(sandbox, add_declare, NULL));
    assert_false(eco_sandbox_run(sandbox, "error()", 7));
    assert_true(eco_sandbox_run(sandbox, source, strlen(source)));
    assert_true(eco_sandbox_do(sandbox, freeze_f, NULL));
    assert_reported(on->report, "mod.lua:4: error: this function can be called only while");
    eco_sandbox_destroy(sandbox);
}

static void functions_keep_no_state(void **state) {
    static const mistake mistakes[] = {
        {"local n = 0 function f()\nn = n + 1 return n end",
         "mod.lua:2: error: \"n\" is declared outside the function and set inside"},
        {"function f()\nlast = 1 return 1 end", "mod.lua:2: error: \"last\" is a global"},
        {"local t = {} function f()\nt.n = 1 return 1 end",
         "mod.lua:2: error: \"t\" is a table from outside the function and is changed"},
        {"local t = {} function f()\ntable.insert(t, 1) return 1 end",
         "mod.lua:2: error: \"t\" is a table from outside"},
        {"cache = {of = {}} function f(site)\nlocal of = cache.of of[site.x] = 1 return 1 end",
         "mod.lua:2: error: \"cache\" is a table from outside"},
        {"local t = {{}} function f() for _, inner in pairs(t) do\ninner.n = 1 end end",
         "mod.lua:2: error: a table from outside the function is changed inside, at the key \"n\""},
        {"local n = 0 local t = {function()\nn = n + 1 end} function f() return t[1]() end",
         "mod.lua:2: error: \"n\" is declared outside"},
        {"local n = 0 function f() local function g()\nn = 1 end g() end",
         "mod.lua:2: error: \"n\" is declared outside"},
        {"function f()\nmath.pi = 3 end", "mod.lua:2: error: \"math\" is a table from outside"},
        {"function f(site)\nsite.height = 3 end", "mod.lua:2: error: the site cannot be changed"},
        {"f = math.abs", "cannot use this function: it is not written in Lua"},
        {"local t = {} for i = 1, 1e5 do t = {t} end\nfunction f() return #t end",
         "mod.lua:2: error: cannot use this function: its tables and helpers are nested more than"},
    };
    assert_mistakes(*state, mistakes, ECO_COUNT(mistakes), true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAND_TEST(mistakes_have_their_line),
        STAND_TEST(the_outside_is_out_of_reach),
        STAND_TEST(loading_has_limits),
        STAND_TEST(nothing_outruns_the_budget),
        STAND_TEST(each_site_has_its_own_budget),
        STAND_TEST(order_is_fixed),
        STAND_TEST(ordinary_lua_works),
        STAND_TEST(powers_group_as_in_lua),
        STAND_TEST(maths_has_the_reproducible_bits),
        STAND_TEST(print_makes_notes_while_loading),
        STAND_TEST(the_host_adds_functions),
        STAND_TEST(functions_keep_no_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
