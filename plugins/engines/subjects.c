/* One row of each kind of raster. */
#include "engines.h"

#define NEEDS(layer) (1U << (layer))

static void *spare_room(const eco_band *band, void *line) {
    return (uint32_t *)line + band->columns;
}

static void encode_heights(const eco_band *band, const float *heights, void *line) {
    const eco_bundle *bundle = band->bundle;
    eco_quantise(line, heights, band->columns, bundle->low, bundle->space.steps / bundle->range);
}

static void paint_height(const eco_band *band, const eco_raster_file *raster, size_t row,
                         void *line) {
    (void)raster;
    encode_heights(band, eco_field_row(band, HEIGHT, row), line);
}

const eco_subject eco_height_subject = {NEEDS(HEIGHT), 1, 16, paint_height};

static void paint_level(const eco_band *band, const eco_raster_file *raster, size_t row,
                        void *line) {
    (void)raster;
    const float *level = eco_field_row(band, WATER_LEVEL, row);
    const float *height = eco_field_row(band, HEIGHT, row);
    const float *depth = eco_field_row(band, WATER, row);
    float *surface = spare_room(band, line);
    for (size_t i = 0; !level && i < band->columns; i++) {
        surface[i] = depth[i] > 0 ? height[i] + depth[i] : 0;
    }
    encode_heights(band, level ? level : surface, line);
}

const eco_subject eco_level_subject = {NEEDS(HEIGHT) | NEEDS(WATER) | NEEDS(WATER_LEVEL), 1, 16,
                                       paint_level};

static void paint_mask(const eco_band *band, const eco_raster_file *raster, size_t row,
                       void *line) {
    (void)raster;
    const float *restrict depth = eco_field_row(band, WATER, row);
    uint8_t *restrict out = line;
    for (size_t i = 0, count = band->columns; i < count; i++) {
        out[i] = depth[i] > 0 ? UINT8_MAX : 0;
    }
}

const eco_subject eco_mask_subject = {NEEDS(WATER), 1, 8, paint_mask};

static void paint_color(const eco_band *band, const eco_raster_file *raster, size_t row,
                        void *line) {
    size_t channels = (size_t)raster->subject->channels;
    const eco_color *colors = spare_room(band, line);
    if (band->values[COLOR]) {
        colors = (const eco_color *)band->values[COLOR] + row * band->stride;
    } else {
        eco_gradient_colors(band->bundle->tint, eco_field_row(band, HEIGHT, row), band->columns,
                            spare_room(band, line));
    }
    /* With three channels, each pixel overwrites the alpha of the one before. */
    for (size_t i = 0, count = band->columns; i < count; i++) {
        eco_color color = {colors[i].red, colors[i].green, colors[i].blue, 128};
        memcpy((uint8_t *)line + i * channels, &color, sizeof color);
    }
}

const eco_subject eco_color_subject = {NEEDS(HEIGHT) | NEEDS(COLOR), 3, 8, paint_color};
const eco_subject eco_rough_color_subject = {NEEDS(HEIGHT) | NEEDS(COLOR), 4, 8, paint_color};

static void paint_weight(const eco_band *band, const eco_raster_file *raster, size_t row,
                         void *line) {
    memcpy(line, eco_weight_row(band, raster->label, row), band->columns);
}

const eco_subject eco_weight_subject = {NEEDS(LABELS), 1, 8, paint_weight};

ECO_KERNEL(add_channel,
           (uint32_t *restrict pixels, const uint8_t *weights, size_t count, int shift),
           (pixels, weights, count, shift)) {
    for (size_t i = 0; i < count; i++) {
        pixels[i] |= (uint32_t)weights[i] << shift;
    }
}

static void paint_splat(const eco_band *band, const eco_raster_file *raster, size_t row,
                        void *line) {
    size_t channels = eco_min_size(4, band->bundle->labels.count - raster->label);
    memset(line, 0, 4 * band->columns);
    for (size_t i = 0; i < channels; i++) {
        add_channel(line, eco_weight_row(band, raster->label + i, row), band->columns, 8 * (int)i);
    }
}

const eco_subject eco_splat_subject = {NEEDS(LABELS), 4, 8, paint_splat};

/* A rank is a weight above a byte that falls with the label, so that ties go to the first. */
ECO_KERNEL(rank_label,
           (uint16_t *restrict first, uint16_t *restrict second, const uint8_t *weights,
            size_t count, uint16_t tie),
           (first, second, weights, count, tie)) {
    for (size_t i = 0; i < count; i++) {
        uint16_t rank = (uint16_t)(weights[i] << 8 | tie);
        uint16_t lesser = rank < first[i] ? rank : first[i];
        first[i] = rank > first[i] ? rank : first[i];
        second[i] = lesser > second[i] ? lesser : second[i];
    }
}

ECO_KERNEL(pack_control,
           (uint32_t *restrict words, const uint16_t *first, const uint16_t *second, size_t count),
           (words, first, second, count)) {
    enum { BASE_SHIFT = 27, OVERLAY_SHIFT = 22, BLEND_SHIFT = 14 };
    for (size_t i = 0; i < count; i++) {
        float over = (float)(second[i] >> 8);
        uint32_t base = UINT8_MAX - (first[i] & 255U);
        uint32_t overlay = over > 0 ? UINT8_MAX - (second[i] & 255U) : base;
        uint32_t blend = eco_channel_byte(UINT8_MAX * over / ((float)(first[i] >> 8) + over));
        words[i] = base << BASE_SHIFT | overlay << OVERLAY_SHIFT | blend << BLEND_SHIFT;
    }
}

static void paint_control(const eco_band *band, const eco_raster_file *raster, size_t row,
                          void *line) {
    (void)raster;
    uint16_t *first = memset(spare_room(band, line), 0, 4 * band->columns);
    uint16_t *second = first + band->columns;
    for (size_t label = 0; label < band->bundle->labels.count; label++) {
        rank_label(first, second, eco_weight_row(band, label, row), band->columns,
                   (uint16_t)(UINT8_MAX - label));
    }
    pack_control(line, first, second, band->columns);
}

const eco_subject eco_control_subject = {NEEDS(LABELS), 1, 32, paint_control};
