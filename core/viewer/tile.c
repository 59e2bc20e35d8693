/* A layer's picture, coloured as the png export does. It is sent as bare RGBA: over loopback, to
 * compress it would take longer than to draw it again. */
#include "server.h"

#include <ecotone/color.h>
#include <float.h>
#include <stdlib.h>

enum { LONGEST_SIDE = 2048, MOST_PIXELS = 1 << 20 };

static bool paint_field(eco_exchange *exchange, const char *name, const eco_grid *grid,
                        eco_color *picture) {
    double low = 0;
    double high = 0;
    if (!eco_read_number(exchange, "low", -FLT_MAX, FLT_MAX, &low) ||
        !eco_read_number(exchange, "high", low, FLT_MAX, &high)) {
        return false;
    }
    const float *values = eco_sample_layer(exchange, name, grid);
    double steps = eco_grey_steps(low, high);
    for (size_t i = 0; values && i < grid->columns * grid->rows; i++) {
        uint8_t grey = (uint8_t)(eco_grey_level(values[i], low, steps) >> 8);
        picture[i] = (eco_color){grey, grey, grey, UINT8_MAX};
    }
    return values != NULL;
}

const eco_swatch *eco_swatches(eco_exchange *exchange, const eco_labels *labels, bool pictured) {
    const eco_color *hashed = eco_hashed_colors(labels, exchange->arena);
    eco_swatch *swatches = ECO_TAKE(exchange->arena, eco_swatch, labels->count);
    if (!hashed || !swatches) {
        eco_out_of_memory(exchange->report);
        return NULL;
    }
    for (size_t i = 0; i < labels->count; i++) {
        const eco_value *biome =
            pictured ? eco_world_definition(exchange->world, "biomes", labels->names[i]) : NULL;
        const eco_value *color = eco_get(biome, "color");
        const eco_value *where = eco_get(biome, "where");
        swatches[i] = (eco_swatch){color ? color->color : hashed[i], eco_get(where, "water_kind") &&
                                                                         where->count == 1 &&
                                                                         !eco_get(biome, "suits")};
    }
    return swatches;
}

static bool paint_labels(eco_exchange *exchange, const char *name, const eco_labels *labels,
                         const eco_grid *grid, bool pictured, eco_color *picture) {
    const eco_swatch *swatches = eco_swatches(exchange, labels, pictured);
    const eco_label *values = swatches ? eco_sample_layer(exchange, name, grid) : NULL;
    for (size_t i = 0; values && i < grid->columns * grid->rows; i++) {
        picture[i] = swatches[values[i]].clear ? picture[i] : swatches[values[i]].color;
    }
    return values != NULL;
}

bool eco_paint_colors(eco_exchange *exchange, const char *name, const eco_grid *grid,
                      void *picture) {
    const eco_layer *layer = eco_world_layer(exchange->world, name, exchange->report);
    if (layer && layer->type != ECO_COLORS) {
        return eco_refuse(exchange, MHD_HTTP_BAD_REQUEST, "\"%s\" is no layer of colours", name);
    }
    return layer &&
           eco_world_sample_grid(exchange->world, grid, 1, &name, &picture, &exchange->listener);
}

bool eco_answer_tile(eco_exchange *exchange) {
    eco_grid grid;
    const char *name = eco_read_text(exchange, "layer");
    if (!name || !eco_read_grid(exchange, LONGEST_SIDE, &grid)) {
        return false;
    }
    if (grid.columns * grid.rows > MOST_PIXELS) {
        return eco_refuse(exchange, MHD_HTTP_BAD_REQUEST,
                          "\"columns\" times \"rows\" must be at most %d", MOST_PIXELS);
    }
    const eco_layer *layer = eco_world_layer(exchange->world, name, exchange->report);
    if (!layer) {
        return false;
    }
    exchange->type = "application/octet-stream";
    exchange->size = grid.columns * grid.rows * sizeof(eco_color);
    eco_color *picture = calloc(grid.columns * grid.rows, sizeof *picture);
    exchange->body = (char *)picture;
    if (!picture) {
        return eco_out_of_memory(exchange->report);
    }
    if (layer->type == ECO_FIELD) {
        return paint_field(exchange, name, &grid, picture);
    }
    if (layer->type == ECO_COLORS) {
        return eco_paint_colors(exchange, name, &grid, picture);
    }
    const char *under = eco_optional_text(exchange, "under", NULL);
    if (under && !eco_paint_colors(exchange, under, &grid, picture)) {
        return false;
    }
    return layer->type == ECO_LABELS
               ? paint_labels(exchange, name, &layer->labels, &grid, under != NULL, picture)
               : eco_sketch(exchange, name, &grid, picture);
}
