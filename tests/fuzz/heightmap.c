/* Reads the input as a heightmap, under options that its length picks. */
#include "heightmap/survey.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    eco_survey survey = {.path = size % 7 == 0 ? "input.r16" : "input",
                         .place = {"world.yaml", 1, 1},
                         .bytes = bytes,
                         .size = size,
                         .options = eco_survey_defaults(),
                         .arena = eco_arena_create(),
                         .report = eco_report_create()};
    survey.options.nodata = size % 2 == 0 ? 0 : NAN;
    if (size % 5 == 0) {
        survey.options.range[0] = -100;
        survey.options.range[1] = 900;
    }
    bool read = eco_survey_read(&survey);
    bool sound = eco_report_errors(survey.report) == !read;
    for (size_t cell = 0; read && cell < survey.columns * survey.rows; cell++) {
        sound &= isfinite(survey.heights[cell]) != 0;
    }
    if (!sound) {
        abort();
    }
    eco_arena_destroy(survey.arena);
    eco_report_destroy(survey.report);
    return 0;
}
