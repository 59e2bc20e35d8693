/* What a page asks about a place: its legend, why it is so, and where a biome is. */
#include "server.h"

#include <ecotone/color.h>

/* So that a float can sum the bytes of all pixels exactly. */
enum { LONGEST_SURVEY = 256 };

static void survey_field(json_t *result, const float *values, size_t count) {
    eco_span span = eco_span_of_field(values, count);
    json_object_set_new(result, "range", json_pack("[f, f]", (double)span.min, (double)span.max));
}

typedef struct tally {
    size_t pixels;
    eco_rgb sum;
} tally;

/* Water takes its mean colour in the picture. */
static json_t *describe_label(const char *name, tally seen, eco_swatch swatch) {
    eco_color color = swatch.color;
    if (swatch.clear && seen.pixels > 0) {
        eco_rgb_store(&color, eco_rgb_scale(seen.sum, 1 / (float)seen.pixels));
    }
    return json_pack("{s:o, s:I, s:o}", "name", eco_json_text(name), "pixels",
                     (json_int_t)seen.pixels, "color", eco_json_color(color));
}

static bool survey_labels(eco_exchange *exchange, const eco_labels *labels, const eco_label *values,
                          const eco_grid *grid) {
    size_t count = grid->columns * grid->rows;
    tally *tallies = ECO_CLEAR(exchange->arena, tally, labels->count);
    eco_color *picture = ECO_CLEAR(exchange->arena, eco_color, count);
    if (!tallies || !picture) {
        return eco_out_of_memory(exchange->report);
    }
    const char *under = eco_optional_text(exchange, "under", NULL);
    const eco_swatch *swatches = eco_swatches(exchange, labels, under != NULL);
    if (!swatches || (under && !eco_paint_colors(exchange, under, grid, picture))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        tally *seen = &tallies[values[i]];
        *seen = (tally){seen->pixels + 1,
                        {seen->sum.red + (float)picture[i].red,
                         seen->sum.green + (float)picture[i].green,
                         seen->sum.blue + (float)picture[i].blue}};
    }
    json_t *entries = json_array();
    for (size_t i = 0; i < labels->count; i++) {
        json_array_append_new(entries, describe_label(labels->names[i], tallies[i], swatches[i]));
    }
    json_object_set_new(exchange->result, "labels", entries);
    return true;
}

bool eco_answer_survey(eco_exchange *exchange) {
    eco_grid grid;
    const char *name = eco_read_text(exchange, "layer");
    if (!name || !eco_read_grid(exchange, LONGEST_SURVEY, &grid)) {
        return false;
    }
    const void *values = eco_sample_layer(exchange, name, &grid);
    if (!values) {
        return false;
    }
    const eco_layer *layer = eco_world_layer(exchange->world, name, exchange->report);
    if (layer->type == ECO_FIELD) {
        survey_field(exchange->result, values, grid.columns * grid.rows);
    }
    return layer->type != ECO_LABELS || survey_labels(exchange, &layer->labels, values, &grid);
}

bool eco_answer_explain(eco_exchange *exchange) {
    double x = 0;
    double z = 0;
    return eco_read_position(exchange, &x, &z) &&
           eco_json_explain(exchange->result, exchange->world, x, z, exchange->arena,
                            &exchange->listener);
}

bool eco_answer_locate(eco_exchange *exchange) {
    double from[2];
    const char *biome = eco_read_text(exchange, "biome");
    return biome && eco_read_position(exchange, &from[0], &from[1]) &&
           eco_json_locate(exchange->result, exchange->world, biome, from, 0, &exchange->listener);
}
