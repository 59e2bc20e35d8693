/* The PNG encoders on their own, read back by libpng. */
#include "common/compress.h"
#include "common/encode.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_PIXELS = 300 * 201 };

typedef struct buffer {
    size_t size;
    uint8_t bytes[5 * MOST_PIXELS];
} buffer;

static buffer file;
static eco_png target;

static void append(void *context, const void *bytes, size_t size) {
    buffer *to = context;
    assert_true(to->size + size <= sizeof to->bytes);
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static int start(void **state) {
    target = (eco_png){.write = append,
                       .context = &file,
                       .scratch = eco_arena_create(),
                       .report = eco_report_create()};
    return 0;
}

static int finish(void **state) {
    eco_arena_destroy(target.scratch);
    eco_report_destroy(target.report);
    return 0;
}

static void begin(size_t columns, size_t rows) {
    target.columns = columns;
    target.rows = rows;
    file.size = 0;
}

static void assert_pixels(uint32_t stored_format, uint32_t format, const void *want) {
    static eco_color got[MOST_PIXELS];
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, file.bytes, file.size));
    assert_true(image.width == target.columns && image.height == target.rows);
    assert_int_equal(image.format, stored_format);
    image.format = format;
    assert_true(png_image_finish_read(&image, NULL, got, 0, NULL));
    assert_string_equal(image.message, "");
    assert_memory_equal(got, want, PNG_IMAGE_SIZE(image));
}

/* Noise makes a file that is larger than its pixels, and a ramp a smaller one. */
static const eco_color *opaque_colors(bool noisy) {
    static eco_color colors[MOST_PIXELS];
    for (size_t i = 0; i < MOST_PIXELS; i++) {
        uint64_t bits = noisy ? eco_hash(1, i) : i * 37;
        colors[i] = (eco_color){(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16), 255};
    }
    return colors;
}

static void colours_survive_at_any_size(void **state) {
    static const size_t sizes[][2] = {{1, 1}, {1, 500}, {MOST_PIXELS, 1}, {33, 32}, {300, 201}};
    static eco_color colors[MOST_PIXELS];
    for (size_t i = 0; i < 2 * ECO_COUNT(sizes); i++) {
        memcpy(colors, opaque_colors(i % 2), sizeof colors);
        begin(sizes[i / 2][0], sizes[i / 2][1]);
        assert_true(eco_png_write_colors(&target, colors, NULL));
        assert_pixels(PNG_FORMAT_RGB, PNG_FORMAT_RGBA, colors);

        colors[target.columns * target.rows - 1].alpha = 254;
        file.size = 0;
        assert_true(eco_png_write_colors(&target, colors, NULL));
        assert_pixels(PNG_FORMAT_RGBA, PNG_FORMAT_RGBA, colors);
    }
}

/* Stretches of every kind, from constant to random, end their blocks in all sorts of codes. */
static void joined_streams_inflate_and_are_the_same_on_any_threads(void **state) {
    enum { STRETCH = 32768, SIZE = 520 * STRETCH + 5 };
    static uint8_t bytes[SIZE];
    static uint8_t inflated[SIZE];
    for (size_t i = 0; i < SIZE; i++) {
        uint64_t kind = i / STRETCH;
        uint64_t bits = eco_hash(kind, i / (1 + kind % 7 * (kind % 5)));
        bytes[i] = (uint8_t)(bits % (1 + kind % 256) >> (bits >> 60) % (1 + kind % 3));
    }
    eco_pool *pool = eco_pool_create(3);
    const size_t sizes[] = {1, STRETCH, STRETCH + 1, (size_t)16 * STRETCH, SIZE};
    for (size_t i = 0; i < ECO_COUNT(sizes); i++) {
        size_t alone_size = 0;
        size_t shared_size = 0;
        eco_arena *arena = eco_arena_create();
        uint8_t *alone = eco_compress(bytes, sizes[i], arena, NULL, &alone_size);
        uint8_t *shared =
            eco_compress(bytes, sizes[i], arena, eco_pool_parallel(pool), &shared_size);
        assert_int_equal(shared_size, alone_size);
        assert_memory_equal(shared, alone, alone_size);
        uLongf size = SIZE;
        assert_int_equal(uncompress(inflated, &size, alone, alone_size), Z_OK);
        assert_int_equal(size, sizes[i]);
        assert_true(memcmp(inflated, bytes, size) == 0);
        assert_true(alone_size < 32 + size / 2);
        eco_arena_destroy(arena);
    }
    eco_pool_destroy(pool);
}

static void labels_take_their_colours_beside_a_valid_text_chunk(void **state) {
    const eco_color palette[] = {{1, 2, 3, 255}, {200, 100, 0, 255}};
    begin(3, 1);
    target.keyword = "Legend";
    target.text = "for\xc3\xaat";
    assert_true(eco_png_write_colors(&target, palette, (eco_label[]){1, 0, 1}));
    assert_pixels(PNG_FORMAT_RGB, PNG_FORMAT_RGB, (uint8_t[]){200, 100, 0, 1, 2, 3, 200, 100, 0});
}

static void greys_are_rounded_and_clipped(void **state) {
    const float values[] = {-3e38F, -100, 0, 199.997F, 200, 3e38F};
    begin(3, 2);
    assert_true(eco_png_write_grey(&target, values, -100, 200));
    assert_pixels(PNG_FORMAT_LINEAR_Y, PNG_FORMAT_LINEAR_Y,
                  (uint16_t[]){0, 0, 21845, 65534, 65535, 65535});
    begin(1, 1);
    assert_true(eco_png_write_grey(&target, &values[4], 200, 200));
    assert_pixels(PNG_FORMAT_LINEAR_Y, PNG_FORMAT_LINEAR_Y, (uint16_t[]){0});
}

static void a_picture_that_would_overflow_stb_is_refused(void **state) {
    begin(24000, 24000);
    assert_false(eco_png_write_colors(&target, NULL, NULL));
    assert_reported(target.report, "24000 x 24000 pixels are too many for one PNG");
    assert_int_equal(file.size, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_survive_at_any_size),
        cmocka_unit_test(joined_streams_inflate_and_are_the_same_on_any_threads),
        cmocka_unit_test(labels_take_their_colours_beside_a_valid_text_chunk),
        cmocka_unit_test(greys_are_rounded_and_clipped),
        cmocka_unit_test(a_picture_that_would_overflow_stb_is_refused),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
