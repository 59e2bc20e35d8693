/* Random programs must give the same bits, or the same error, compiled and interpreted. */
#include "scripting.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 1200, RESULTS = 3 };

/* Each <x> in a rule is replaced by one of the rules for x. The first `leaves` do not recurse. */
typedef struct symbol {
    char name;
    size_t leaves;
    const char *const *rules;
} symbol;

#define RULES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const symbol grammar[] = {
    {'v', 3, RULES("a", "b", "c")},
    {'k', 20,
     RULES("0", "1", "2", "3", "(-1)", "(-7)", "0.0", "(-0.0)", "0.5", "2.0", "0.1", "(-2.5)",
           "200", "70000", "1e9", "3000000000", "k", "box.scale", "math.pi", "#list")},
    {'n', 9,
     RULES("<k>", "<k>", "<v>", "<v>", "site.height", "site.rain", "site.x", "site.z", "t.n",
           "(<n> + <n>)", "(<n> - <n>)", "(<n> * <n>)", "(<n> / <n>)", "(<n> % <n>)",
           "(<n> // <n>)", "(<n> % <k>)", "(<n> ^ <k>)", "(2 ^ math.sin(<n>))", "(- <n>)",
           "(<b> and <n> or <n>)", "(<b> and <k> or <k>)", "(<a> or <n>)", "math.floor(<n>)",
           "math.ceil(<n>)", "math.abs(<n>)", "math.min(<n>, <n>)", "math.max(<n>, <k>, <n>)",
           "math.fmod(<n>, <n>)", "(math.modf(<n>))", "select(2, math.modf(<n>))", "math.<f>(<n>)",
           "math.atan(<n>, <n>)", "math.log(<n>, <k>)", "math.<g>(<n>, <n>, <n>)",
           "site:noise(<s>, 50, 2)", "(site:cell('c', 80))", "helper(site, <n>)",
           "sum(<n>, <n>, pair(<n>))", "(list[<n>] or <n>)", "(list[math.floor(<n>) % 7] or 0)",
           "(weights[<s>] or <n>)", "(t[<s>] or <k>)", "rows[<b> and 1 or 2][2]",
           "(<b> and math.abs or math.floor)(<n>)", "(function(p) return p + <n> end)(<n>)")},
    {'f', 10, RULES("sin", "cos", "tan", "asin", "acos", "atan", "exp", "sqrt", "deg", "rad")},
    {'g', 3, RULES("clamp", "mix", "smoothstep")},
    {'s', 4, RULES("'bog'", "'forest'", "'none'", "word", "site.biome", "(<b> and <s> or <s>)")},
    {'b', 4,
     RULES("(site.height < 60)", "(site.x >= 10)", "(site.biome == 'bog')", "flag", "(<n> < <n>)",
           "(<n> <= <n>)", "(<n> > <k>)", "(<n> == <n>)", "(<n> ~= <k>)", "(<b> and <b>)",
           "(<b> or <b>)", "(not <a>)", "(<s> == <s>)", "(<a> == <a>)", "(1 / <n> < 0)",
           "(math.type(<n>) == 'integer')", "(type(<a>) == 'number')")},
    {'a', 3,
     RULES("nil", "any", "t.m", "<n>", "<b>", "(<b> and <n>)", "(<a> or <a>)", "(maybe(<n>))",
           "list[<n>]", "weights[<s>]")},
    {'S', 3,
     RULES("<v> = <n>", "<v> = <v> + <k>", "t.n = <n>", "<v> = <n>", "any = <a>", "flag = <b>",
           "word = <s>", "t.m = <a>", "t.bog = <n>", "a, b = pair(<n>)", "<S>; <S>",
           "if <b> then <S> end", "if <a> then <S> else <S> end",
           "if <b> then <S> elseif <b> and <b> then <S> else <S> end",
           "if <b> or <b> then return <r> end", "for i = 1, 3 do a = a + i; <S> end",
           "for i = 1, 0, -0.5 do if <b> then break end b = b * i; <S> end",
           "for i, v in ipairs(rows[1]) do c = c + v * i; <S> end",
           "for k, v in pairs(weights) do if k == <s> then a = a / 2 + v end end",
           "do local i = 0 while i < 3 do i = i + 1 if <b> then <S> end end end",
           "do local i = 0 repeat i = i + 1; <S> until i == 3 or <b> end",
           "if <b> and site.z > 240 then t = {n = <n>, <n>} end",
           "if <b> and <b> and <b> then a = a + any end")},
    {'r', 1, RULES("a, b, c", "<n>, <b>, <n>", "<a>, <n>, t.n", "flag, pair(<n>)")},
    {'P', 1,
     RULES("local k, box, rows = 5, {scale = 1.5}, {{1, 2.5}, {3, 4}}\n"
           "local list = {4, 0.25, -3, 0, 9, 1e3}\n"
           "local weights = {bog = 2, forest = 0.5, a = 1, b = 2, c = 3}\n"
           "local function pair(n) return n * 2, n - 1 end\n"
           "local function maybe(n) if n > 3 then return n elseif n < 0 then return false end end\n"
           "local function sum(...) local s = 0 for _, v in ipairs({...}) do s = s + v end "
           "return s end\n"
           "local function helper(site, n) if site.rain > 950 and n > 0 then return 1 end "
           "return n end\n"
           "function f(site)\nlocal a, b, c, flag, word, any = site.height, 2, 0.5, true, 'bog'\n"
           "local t = {n = 1}\n<S>\n<S>\n<S>\nreturn <r>\nend")},
};

typedef struct writer {
    uint64_t stream;
    uint64_t draws;
    size_t size;
    char text[1 << 16];
} writer;

static void expand(writer *self, char name, int depth) {
    const symbol *chosen = grammar;
    while (chosen->name != name) {
        chosen++;
    }
    size_t count = chosen->leaves;
    while (depth > 0 && chosen->rules[count]) {
        count++;
    }
    for (const char *at = chosen->rules[eco_hash(self->stream, self->draws++) % count]; *at; at++) {
        if (at[0] == '<' && at[1] != ' ' && at[2] == '>') {
            expand(self, at[1], depth - 1);
            at += 2;
        } else {
            assert_true(self->size + 1 < sizeof self->text);
            self->text[self->size++] = *at;
        }
    }
    self->text[self->size] = '\0';
}

/* The site that a failure names, which is then masked out; -1 if there was none. */
static int run_both_ways(stand *on, const eco_routine *routine, const char *source) {
    static double expected[RESULTS][SITES];
    size_t before = eco_report_count(on->report);
    bool interpreted = run_routine(on, routine, true);
    memcpy(expected, on->results, sizeof expected);
    memset(on->results, 0x55, sizeof expected);
    /* A report keeps a repeated message once. */
    if (run_routine(on, routine, false) != interpreted ||
        eco_report_count(on->report) != before + !interpreted) {
        print_error("%s\n", source);
        assert_no_messages(on->report);
    }
    if (!interpreted) {
        char *rest = strstr(eco_report_message(on->report, before)->text, "at x = ");
        long x = strtol(rest + strlen("at x = "), &rest, 10);
        return (int)(strtol(rest + strlen(", z = "), NULL, 10) / 25 * SITE_COLUMNS + x / 10 + 10);
    }
    for (int i = 0; i < RESULTS * SITES; i++) {
        double wanted = expected[i / SITES][i % SITES];
        double got = on->results[i / SITES][i % SITES];
        if (on->mask[i % SITES] && (wanted != got || signbit(wanted) != signbit(got))) {
            (void)fputs(source, stderr);
            fail_msg("result %d at site %d is %a, not %a", i / SITES + 1, i % SITES, got, wanted);
        }
    }
    return -1;
}

static void compiled_programs_equal_interpreted_ones(void **state) {
    static writer program;
    stand *on = *state;
    uint8_t mask[SITES];
    on->mask = mask;
    on->binding.result_count = RESULTS;
    on->binding.result = ECO_RESULT_SCORE;
    on->height[5] = -0.0F;
    on->height[6] = 1e30F;
    on->height[7] = 0.3F;
    const char *more = getenv("ECOTONE_TEST_PROGRAMS");
    long count = more ? strtol(more, NULL, 10) : PROGRAMS;
    long compared = 0;
    for (long seed = 0; seed < count; seed++) {
        clear_stand(on);
        program.stream = (uint64_t)seed << 32;
        program.draws = program.size = 0;
        expand(&program, 'P', 3 + (int)(seed % 4));
        const eco_routine *routine = bind_function(on, load_function(on, program.text));
        /* The programs compare labels with any text, on purpose. Nothing else may be said. */
        for (size_t i = 0; i < eco_report_count(on->report); i++) {
            const char *line = eco_report_message(on->report, i)->line;
            assert_non_null(strstr(line, "warning: the layer is never"));
        }
        eco_place place;
        if (eco_routine_obstacle(routine, &place)) {
            continue;
        }
        for (int i = 0; i < SITES; i++) {
            mask[i] = seed % 5 > 0 || i % 7 == 0;
        }
        int failed = run_both_ways(on, routine, program.text);
        for (int tries = 0; failed >= 0 && tries < 8; tries++) {
            mask[failed] = 0;
            failed = run_both_ways(on, routine, program.text);
        }
        compared += failed < 0;
    }
    print_message("%ld of %ld programs compiled and ran to the end\n", compared, count);
    assert_true(compared > count / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {STAND_TEST(compiled_programs_equal_interpreted_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
