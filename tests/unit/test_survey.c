/* The heightmap's readers on their own. tests/cli/test_heightmap.py feeds them other programs'
 * files. */
#include "heightmap/survey.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "ncols 3\nnrows 2\n"

static eco_survey survey;

static int reset(void **state) {
    survey = (eco_survey){.path = "a.asc",
                          .place = {"world.yaml", 7, 3},
                          .options = eco_survey_defaults(),
                          .arena = eco_arena_create(),
                          .report = eco_report_create()};
    return 0;
}

static int release(void **state) {
    eco_arena_destroy(survey.arena);
    eco_report_destroy(survey.report);
    return 0;
}

/* From a copy of just that size, so that a sanitizer sees any read past the end. */
static bool read_bytes(const void *bytes, size_t size) {
    uint8_t *copy = malloc(size + !size);
    assert_non_null(copy);
    survey.bytes = memcpy(copy, bytes, size);
    survey.size = size;
    bool good = eco_survey_read(&survey);
    free(copy);
    return good;
}

static void assert_heights(const char *text, const float want[6]) {
    bool good = read_bytes(text, strlen(text));
    assert_no_messages(survey.report);
    assert_true(good && survey.columns == 3 && survey.rows == 2);
    assert_memory_equal(survey.heights, want, 6 * sizeof(float));
}

static void ascii_grids_are_read_however_they_were_saved(void **state) {
    static const char *const texts[] = {
        HEADER "1 2.5 -3\n400 0.05 6\n",
        "\xef\xbb\xbfNCOLS\t3\r\nNRows\t2\r\nCELLSIZE 1e-3\r\n\r\n1\t2.5\t-3 "
        "\r\n400\t.05\t6\r\n\r\n",
        "nrows 2.0\rncols 3\rxllcenter -1\rdx 1\rdy 2\r+1. 25E-1 -3.0e+00 4e2 5e-2 006",
        HEADER "NODATA_value nan\n1 2.5\n-3 400\n0.0500000000000000027755575615628914 6",
        HEADER "1 2.5 -3 400000000000000000000000e-21 0.0000000000000000000005e20 6",
    };
    for (size_t i = 0; i < ECO_COUNT(texts); i++) {
        assert_heights(texts[i], (float[]){1, 2.5F, -3, 400, 0.05F, 6});
    }
}

static void cells_with_no_data_take_the_given_height_unscaled(void **state) {
    survey.options.nodata = -5;
    survey.options.missing = 77;
    survey.options.scale = 2;
    survey.options.offset = 1;
    const float want[] = {3, -5, -5, -5, 1, 13};
    assert_heights(HEADER "1 -9999 NaN 77 0 6", want);
    assert_heights(HEADER "nodata_value -3.4028235e+38\n1 -3.40282346638528860e38 -nan 77 0 6",
                   want);
}

static void mistakes_in_ascii_grids_are_located(void **state) {
    static const char *const cases[][2] = {
        {HEADER "1 2 3\n4 5,5 6", "a.asc:4:3: error: \"5,5\" is not a number; write a point"},
        {HEADER "1;2;3\n4;5;6", "a.asc:3:1: error: \"1;2;3\" is not a number; write a point"},
        {HEADER "1 2 3\r\n4 5 6m", "a.asc:4:5: error: \"6m\" is not a number"},
        {HEADER "1 2 3\r4 - 6", "a.asc:4:3: error: \"-\" is not a number"},
        {HEADER "1 2 3\n1.2.3 5 6", "a.asc:4:1: error: \"1.2.3\" is not"},
        {HEADER "1 2 3e\n4 5 6", "a.asc:3:5: error: \"3e\" is not"},
        {HEADER "1 2 \xe2\x88\x92"
                "3\n4 5 6",
         "a character that is not plain ASCII"},
        {HEADER "1 2 1e999\n4 5 6", "a.asc:3:5: error: \"a.asc\" has infinity at row 1, column 3"},
        {HEADER "1 2 3\n4 -9999 6", "a.asc:4:3: error: \"a.asc\" has no data at row 2, column 2"},
        {HEADER "1 2\n4 5 6", "a.asc:3:1: error: this row has 2 values, but ncols is 3"},
        {HEADER "1 2 3\n4 5 6 7", "a.asc:4:1: error: this row has 4 values, but ncols is 3"},
        {HEADER "1 2 3\n",
         "a.asc:3:1: error: the grid has 3 values, but ncols 3 and nrows 2 call for 6"},
        {HEADER "cellsise 1\n",
         "a.asc:3:1: error: \"cellsise\" is not a key of an ESRI ASCII grid's "
         "header (did you mean \"cellsize\"?)"},
        {HEADER "cellsize 0,5\n", "a.asc:3:10: error: \"0,5\" is not a number; write a point"},
        {HEADER "cellsize\n1 2 3", "a.asc:3:1: error: cellsize needs a number"},
        {HEADER "cellsize 1 000\n", "a.asc:3:12: error: cellsize takes one number"},
        {HEADER "NCOLS 3\n", "a.asc:3:1: error: ncols was already given on line 1"},
        {"ncols 3\n1 2 3",
         "a.asc:2:1: error: an ESRI ASCII grid needs a line such as \"nrows 100\""},
        {"ncols 2.5\n", "a.asc:1:7: error: ncols must be a whole number"},
        {"ncols 3\nnrows -2\n", "a.asc:2:7: error: nrows must be a whole number"},
        {"ncols 20000\nnrows 20000\n1",
         "a.asc:1:7: error: \"a.asc\" has 20000 x 20000 cells, and the limit"},
        {"ncols 16000\nnrows 16000\n1", "the grid has 1 values"},
        {"\xff\xfen", "world.yaml:7:3: error: \"a.asc\" is UTF-16"},
        {"", "world.yaml:7:3: error: \"a.asc\" is empty"},
    };
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        assert_false(read_bytes(cases[i][0], strlen(cases[i][0])));
        assert_reported(survey.report, cases[i][1]);
        assert_int_equal(eco_report_errors(survey.report), i + 1);
    }
    assert_true(eco_arena_size(survey.arena) < 1 << 24);
}

typedef struct buffer {
    uint8_t bytes[4096];
    size_t size;
} buffer;

static void append(png_structp png, png_bytep bytes, size_t size) {
    buffer *file = png_get_io_ptr(png);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

/* 16-bit grey with a gamma that must be ignored. Its samples are 257 x (16 x row + column). */
static buffer interlaced_picture(uint32_t columns, uint32_t rows) {
    buffer file = {{0}};
    uint8_t pixels[16][32];
    png_bytep lines[16];
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i / 32][i % 32] = (uint8_t)(i / 2);
        lines[i / 32] = pixels[i / 32];
    }
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append, NULL);
    png_set_IHDR(png, info, columns, rows, 16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_ADAM7, 0, 0);
    png_set_gAMA(png, info, 0.3);
    png_set_rows(png, info, lines);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

static void interlaced_pictures_of_every_small_size_are_read(void **state) {
    survey.options.range[0] = -55;
    survey.options.range[1] = 200;
    for (uint32_t size = 0; size < 100; size++) {
        buffer file = interlaced_picture(size % 10 + 1, size / 10 + 1);
        assert_true(read_bytes(file.bytes, file.size));
        assert_int_equal(survey.columns * survey.rows, (size % 10 + 1) * (size / 10 + 1));
        for (size_t cell = 0; cell < survey.columns * survey.rows; cell++) {
            size_t level = cell / survey.columns * 16 + cell % survey.columns;
            assert_true(survey.heights[cell] == (float)level - 55);
        }
    }
}

static void damage(const void *bytes, size_t size) {
    static const char likely[] = "0123456789 \n.e-(),'";
    assert_true(read_bytes(bytes, size));
    for (uint64_t trial = 0; trial < 3000; trial++) {
        buffer file = {.size = trial < size ? trial : size};
        memcpy(file.bytes, bytes, size);
        for (uint64_t edit = 0; trial >= size && edit <= trial % 3; edit++) {
            uint64_t bits = eco_hash(trial, edit);
            file.bytes[(bits >> 32) % size] =
                bits & 256 ? (uint8_t)bits : (uint8_t)likely[bits % (sizeof likely - 1)];
        }
        size_t errors = eco_report_errors(survey.report);
        bool good = read_bytes(file.bytes, file.size);
        assert_int_equal(eco_report_errors(survey.report) - errors, !good);
        for (size_t cell = 0; good && cell < survey.columns * survey.rows; cell++) {
            assert_true(isfinite(survey.heights[cell]));
        }
    }
}

static void a_damaged_file_gives_heights_or_one_error(void **state) {
    static const char ascii[] = HEADER "nodata_value -1\n1 2.5 -3e1\n4 5 6\n";
    static const char npy[] = "\x93NUMPY\1\0\x39\0"
                              "{'descr': '<f2', 'fortran_order': True, 'shape': (2, 3)}\n"
                              "aabbccddeeff";
    buffer picture = interlaced_picture(9, 7);
    damage(ascii, sizeof ascii - 1);
    damage(npy, sizeof npy - 1);
    damage(picture.bytes, picture.size);
}

static void assert_round_trip(const buffer *file, const float *cells, int columns, int rows) {
    assert_true(read_bytes(file->bytes, file->size));
    assert_true(survey.columns == (size_t)columns && survey.rows == (size_t)rows);
    assert_memory_equal(survey.heights, cells, survey.columns * survey.rows * sizeof *cells);
}

#define PRINT(file, ...) \
    ((file).size += (size_t)snprintf((char *)(file).bytes + (file).size, \
                                     sizeof(file).bytes - (file).size, __VA_ARGS__))

static void random_grids_come_back_bit_for_bit(void **state) {
    static const char *const gaps[] = {" ", "\t", "  "};
    static const char *const ends[] = {"\n", "\r\n", " \n"};
    for (uint64_t seed = 0; seed < 500; seed++) {
        int columns = 1 + (int)(seed % 9);
        int rows = 1 + (int)(seed / 9 % 9);
        float cells[9 * 9];
        buffer ascii = {{0}};
        PRINT(ascii, "ncols %d\nnrows %d\n", columns, rows);
        for (int i = 0; i < columns * rows; i++) {
            uint64_t bits = eco_hash(seed, (uint64_t)i);
            cells[i] = ldexpf((float)(eco_hash_unit(bits) - 0.5), (int)(bits % 60) - 30);
            PRINT(ascii, bits & 64 ? "%.9g%s" : "%+.16E%s", cells[i],
                  ((i + 1) % columns ? gaps : ends)[bits % 3]);
        }
        assert_round_trip(&ascii, cells, columns, rows);

        buffer npy = {"\x93NUMPY\1\0\x3a\0", 10};
        PRINT(npy, "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}\n", rows, columns);
        memcpy(npy.bytes + npy.size, cells, (size_t)(columns * rows) * sizeof *cells);
        npy.size += (size_t)(columns * rows) * sizeof *cells;
        assert_round_trip(&npy, cells, columns, rows);
    }
}

#define SURVEY_TEST(name) cmocka_unit_test_setup_teardown(name, reset, release)

int main(void) {
    const struct CMUnitTest tests[] = {
        SURVEY_TEST(ascii_grids_are_read_however_they_were_saved),
        SURVEY_TEST(cells_with_no_data_take_the_given_height_unscaled),
        SURVEY_TEST(mistakes_in_ascii_grids_are_located),
        SURVEY_TEST(interlaced_pictures_of_every_small_size_are_read),
        SURVEY_TEST(random_grids_come_back_bit_for_bit),
        SURVEY_TEST(a_damaged_file_gives_heights_or_one_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
