/* The frames of a world forming: which versions of its layers they are, and how each looks. */
#include "gif.h"

static bool add_frame(eco_setup *setup, eco_film *film, const char *name, const eco_layer *layer) {
    const char *stage = name + strlen(layer->name) + 1;
    const eco_value *ramp = eco_get(eco_get(setup->with, "ramps"), layer->name);
    eco_frame_plan frame = {strcmp(stage, layer->name) == 0
                                ? stage
                                : eco_arena_format(setup->arena, "%s: %s", layer->name, stage),
                            eco_setup_input(setup, name, ECO_ON_DEMAND, setup->place),
                            layer->type == ECO_FIELD && strcmp(layer->name, "height") == 0,
                            layer->type == ECO_LABELS ? eco_label_colors(setup, &layer->labels)
                                                      : NULL,
                            eco_setup_gradient(setup, ramp ? ramp : eco_get(setup->with, "ramp"))};
    film->frames = eco_arena_grow(setup->arena, film->frames, film->frame_count, sizeof frame);
    if (!film->frames || frame.input < 0 || !frame.ramp) {
        return false;
    }
    film->frames[film->frame_count++] = frame;
    return !eco_arena_failed(setup->arena);
}

/* With no stage in it, a name stands for every version of its layer. */
static bool add_frames(eco_setup *setup, eco_film *film, const char *name,
                       const char *const *versions) {
    const eco_layer *named = eco_setup_find(setup, name);
    bool sound = true;
    for (; sound && *versions; versions++) {
        const eco_layer *layer = eco_setup_find(setup, *versions);
        if ((layer == named || strcmp(layer->name, name) == 0) && eco_value_size(layer->type) > 0) {
            sound = add_frame(setup, film, *versions, layer);
        }
    }
    return sound;
}

bool eco_plan_frames(eco_setup *setup, eco_film *film) {
    const eco_order *order = setup->order;
    const eco_value *usual = eco_get(setup->with, "frames");
    const char *const *versions = eco_setup_versions(setup);
    film->tint = eco_setup_gradient(setup, eco_get(setup->with, "tint"));
    film->sea = eco_setup_gradient(setup, eco_get(setup->with, "sea"));
    bool sound = versions && film->tint && film->sea;
    for (size_t i = 0; sound && i < order->layer_count; i++) {
        sound = add_frames(setup, film, order->layers[i], versions);
    }
    for (size_t i = 0; sound && order->layer_count == 0 && i < usual->count; i++) {
        const eco_value *item = usual->items[i];
        /* The default names what a world may lack, but a list that someone wrote is checked. */
        sound = (usual->defaulted ||
                 eco_setup_input(setup, item->text, ECO_ON_DEMAND, item->place) >= 0) &&
                add_frames(setup, film, item->text, versions);
    }
    return sound &&
           (film->frame_count > 0 ||
            eco_error(setup->report, setup->place,
                      "the gif of world \"%s\" would have no frames: name fields, labels or "
                      "colours in --layers",
                      setup->order->world));
}

/* From the north-west, and 0 at sea. */
static void find_light(const eco_grid *grid, const float *heights, float *light) {
    size_t columns = grid->columns;
    float per_column = (float)((double)columns / grid->area.width);
    float per_row = (float)((double)grid->rows / grid->area.depth);
    for (size_t row = 0; row < grid->rows; row++) {
        const float *here = heights + row * columns;
        const float *north = row > 0 ? here - columns : here;
        const float *south = row + 1 < grid->rows ? here + columns : here;
        for (size_t i = 0; i < columns; i++) {
            float east = here[i + (i + 1 < columns)] - here[i - (i > 0)];
            float rise = east * per_column + (south[i] - north[i]) * per_row;
            light[row * columns + i] =
                here[i] < 0 ? 0 : 1 + (rise > 0 ? 0.3F : 0.55F) * rise / (0.7F + fabsf(rise));
        }
    }
}

static void paint_heights(const eco_film *film, const float *heights, const eco_backdrop *backdrop,
                          eco_color *pixels) {
    size_t count = film->grid.columns * film->grid.rows;
    float *depths = backdrop->light;
    for (size_t i = 0; i < count; i++) {
        depths[i] = -heights[i];
    }
    eco_gradient_colors(film->sea, depths, count, backdrop->sea);
    eco_gradient_colors(film->tint, heights, count, pixels);
    find_light(&film->grid, heights, backdrop->light);
}

static bool paint_field(eco_call *call, const eco_gradient *ramp, const float *values, size_t count,
                        eco_color *pixels) {
    float *shares = ECO_TAKE(call->scratch, float, count);
    if (!shares) {
        return false;
    }
    eco_span span = eco_span_of_field(values, count);
    double scale = span.max > span.min ? 1 / ((double)span.max - span.min) : 0;
    for (size_t i = 0; i < count; i++) {
        shares[i] = (float)(((double)values[i] - span.min) * scale);
    }
    eco_gradient_colors(ramp, shares, count, pixels);
    return true;
}

bool eco_paint_frame(eco_call *call, const eco_film *film, const eco_frame_plan *frame,
                     const eco_backdrop *backdrop, eco_color *pixels) {
    size_t count = film->grid.columns * film->grid.rows;
    eco_layer_type type = eco_call_layer(call, frame->input)->type;
    const void *values = NULL;
    if (!eco_call_sample_grid(call, &film->grid, 1, &frame->input, &values)) {
        return false;
    }
    if (type == ECO_COLORS) {
        memcpy(pixels, values, count * sizeof *pixels);
        return true;
    }
    if (type == ECO_LABELS) {
        for (size_t i = 0; i < count; i++) {
            pixels[i] = frame->colors[((const eco_label *)values)[i]];
        }
    } else if (frame->is_height) {
        paint_heights(film, values, backdrop, pixels);
    } else if (!paint_field(call, frame->ramp, values, count, pixels)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&pixels[i], backdrop->light[i] > 0
                                      ? eco_rgb_scale(eco_rgb_load(&pixels[i]), backdrop->light[i])
                                      : eco_rgb_load(&backdrop->sea[i]));
    }
    return true;
}
