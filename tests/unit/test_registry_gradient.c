#include "modding.h"

#include <ecotone/gradient.h>
#include <math.h>

static void evaluate(const workshop *shop, const float *at, size_t count, float *numbers,
                     eco_color *colors) {
    assert_no_messages(shop->report);
    eco_arena *arena = eco_arena_create();
    const eco_gradient *gradient = eco_gradient_read(value_at(shop, "gradients.g"), arena);
    eco_gradient_numbers(gradient, at, count, numbers);
    eco_gradient_colors(gradient, at, count, colors);
    eco_arena_destroy(arena);
}

static void keys_are_exact_and_ends_are_flat(void **state) {
    const float at[] = {-INFINITY, 0.1F, 0.2F, 0.3F, 0.7F, INFINITY};
    float numbers[6];
    eco_color colors[6];
    load_yaml(*state, "gradients: {g: {keys: [[0.1, '#ff000000'], [0.3, '#0000c8'], [0.7, 0.2]]}}");
    evaluate(*state, at, 6, numbers, colors);
    assert_true(numbers[0] == 0.299F && numbers[1] == 0.299F);
    assert_true(numbers[3] == (float)(0.114 * 200 / 255));
    assert_true(numbers[4] == 0.2F && numbers[5] == 0.2F);
    assert_memory_equal(&colors[0], "\xff\0\0\0", 4);
    assert_int_equal(colors[2].blue, 100);
    assert_memory_equal(&colors[3], "\0\0\xc8\xff", 4);
    assert_memory_equal(&colors[5], "\x33\x33\x33\xff", 4);
}

static void a_step_starts_at_its_key(void **state) {
    const float at[] = {-1, nextafterf(0.3F, 0), 0.3F, 9};
    const float expected[] = {-5, -5, 2, 2};
    float numbers[4];
    eco_color colors[4];
    load_yaml(*state, "gradients: {g: {mode: stepped, keys: [[0, -5], [0.3, 2]]}}");
    evaluate(*state, at, 4, numbers, colors);
    assert_memory_equal(numbers, expected, sizeof expected);
    assert_true(colors[0].red == 0 && colors[3].red == 255);
}

/* Keys at k with the value k², on both sides of the count at which the search changes. */
static void any_number_of_keys_follows_the_chords(void **state) {
    enum { COUNT = 1001 };
    static const int key_counts[] = {1, 2, 48, 49, 200};
    float at[COUNT];
    float numbers[COUNT];
    eco_color colors[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        at[i] = (float)i / 4 - 10;
    }
    for (size_t c = 0; c < ECO_COUNT(key_counts); c++) {
        eco_arena *arena = eco_arena_create();
        load_lua(*state, eco_arena_format(arena,
                                          "local keys = {}\n"
                                          "for k = 1, %d do keys[k] = { k, k * k } end\n"
                                          "gradient 'g' { keys = keys }",
                                          key_counts[c]));
        eco_arena_destroy(arena);
        evaluate(*state, at, COUNT, numbers, colors);
        for (size_t i = 0; i < COUNT; i++) {
            double x = fmin(fmax(at[i], 1), key_counts[c]);
            double k = floor(x);
            assert_true(numbers[i] == k * k + (x - k) * (2 * k + 1));
        }
    }
}

static void mistakes_in_gradients(void **state) {
    static const mistake mistakes[] = {
        {"gradients:\n  g: {keys: []}", "2:13: error: gradients.g.keys: the number of items must "
                                        "be at least 1, but is 0"},
        {"gradients:\n  g: {keys: [[1, 0], [1, 1]]}", "2:22: error: a gradient's keys must rise"},
        {"gradients: {g: {keys: [[1, red]]}}", "keys[1].value: expected a number or a colour"},
        {"gradients: {g: {keys: [[1]]}}", "keys[1]: the key \"value\" is missing"},
    };
    assert_mistakes(*state, load_yaml, mistakes, ECO_COUNT(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(keys_are_exact_and_ends_are_flat),
        WORKSHOP_TEST(a_step_starts_at_its_key),
        WORKSHOP_TEST(any_number_of_keys_follows_the_chords),
        WORKSHOP_TEST(mistakes_in_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
