/* Blends labels into weights: each label's share of a tent around a sample. The sums are of
 * integers, and it is their running total that is rounded, so the weights add up to exactly 255. */
#include "engines.h"

enum { BLOCK_COLUMNS = 128, BLOCK_ROWS = 16 };

/* One row of a block. */
typedef struct strip {
    const eco_label *labels; /* from the north-west corner of its margin */
    size_t stride;
    size_t count;
    size_t across; /* radii */
    size_t down;
    int32_t totals[BLOCK_COLUMNS]; /* of the labels so far */
    uint8_t given[BLOCK_COLUMNS];  /* the same, out of 255 */
} strip;

ECO_INLINE uint16_t tap_of(size_t index, size_t radius) {
    return (uint16_t)(1 + (index <= radius ? index : 2 * radius - index));
}

ECO_KERNEL(weigh_label, (strip *restrict row, eco_label label, uint8_t *restrict weights),
           (row, label, weights)) {
    uint16_t columns[BLOCK_COLUMNS + 2 * ECO_MOST_RADIUS] = {0};
    size_t count = row->count;
    size_t across = row->across;
    for (size_t k = 0; k <= 2 * row->down; k++) {
        const eco_label *labels = row->labels + k * row->stride;
        uint16_t tap = tap_of(k, row->down);
        for (size_t i = 0; i < count + 2 * across; i++) {
            columns[i] = (uint16_t)(columns[i] + (labels[i] == label ? tap : 0));
        }
    }
    for (size_t k = 0; k <= 2 * across; k++) {
        int32_t tap = tap_of(k, across);
        for (size_t i = 0; i < BLOCK_COLUMNS; i++) {
            row->totals[i] += tap * columns[i + k];
        }
    }
    float root = (float)((across + 1) * (row->down + 1));
    float scale = UINT8_MAX / (root * root);
    for (size_t i = 0; i < count; i++) {
        uint8_t given = (uint8_t)eco_channel_byte((float)row->totals[i] * scale);
        weights[i] = (uint8_t)(given - row->given[i]);
        row->given[i] = given;
    }
}

static size_t blocks_across(const eco_band *band) {
    return (band->columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
}

/* Marks the labels that occur in or around a block, and returns how many do. */
static size_t find_present(const strip *first, size_t rows, bool *present) {
    size_t width = first->count + 2 * first->across;
    for (size_t row = 0; row < rows + 2 * first->down; row++) {
        const eco_label *labels = first->labels + row * first->stride;
        for (size_t i = 0; i < width; i++) {
            present[labels[i]] = true;
        }
    }
    size_t count = 0;
    for (size_t label = 0; label < ECO_MOST_WEIGHTS; label++) {
        count += present[label];
    }
    return count;
}

static void weigh_block(void *context, size_t index) {
    const eco_band *band = context;
    size_t left = index % blocks_across(band) * BLOCK_COLUMNS;
    size_t top = index / blocks_across(band) * BLOCK_ROWS;
    size_t rows = eco_min_size(BLOCK_ROWS, band->rows - top);
    const eco_label *own = (const eco_label *)band->values[LABELS] + top * band->stride + left;
    const strip first = {own - (band->radius[1] * band->stride + band->radius[0]), band->stride,
                         eco_min_size(BLOCK_COLUMNS, band->columns - left), band->radius[0],
                         band->radius[1]};
    bool present[ECO_MOST_WEIGHTS] = {0};
    bool plain = find_present(&first, rows, present) == 1;
    for (size_t i = 0; i < rows; i++) {
        strip row = first;
        row.labels += i * band->stride;
        for (size_t label = 0; label < band->bundle->labels.count; label++) {
            uint8_t *weights = eco_weight_row(band, label, top + i) + left;
            if (present[label] && !plain) {
                weigh_label(&row, (eco_label)label, weights);
            } else {
                memset(weights, present[label] ? UINT8_MAX : 0, row.count);
            }
        }
    }
}

void eco_weigh(const eco_band *band, const eco_parallel *parallel) {
    size_t down = (band->rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    eco_parallel_for(parallel, blocks_across(band) * down, weigh_block, (void *)band);
}
