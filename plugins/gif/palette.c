/* A palette by splitting, again and again, the group of colours with the largest squared error
 * (Wan, Wong and Prusinkiewicz, 1988), and then a few of Lloyd's rounds. Sums are of integers, so
 * the result is the same everywhere. */
#include "gif.h"

enum { BITS = 6, BIN_COUNT = 1 << 3 * BITS, ROUNDS = 3, STEP_BINS = 1024 };

/* The pixels whose colours agree in their upper bits, or any group of those. */
typedef struct bin {
    int64_t count;
    int64_t sums[3];
    uint32_t key;
    uint8_t nearest;
} bin;

typedef struct box {
    size_t first;
    size_t end;
    bin total;
    size_t axis; /* along which it varies most */
    double error;
} box;

static uint32_t key_of(eco_color color) {
    enum { DROPPED = 8 - BITS };
    return (uint32_t)((color.red >> DROPPED) << 2 * BITS | (color.green >> DROPPED) << BITS |
                      color.blue >> DROPPED);
}

static void add_bin(bin *total, const bin *part) {
    total->count += part->count;
    for (size_t i = 0; i < 3; i++) {
        total->sums[i] += part->sums[i];
    }
}

static double mean_of(const bin *group, size_t axis) {
    return (double)group->sums[axis] / (double)group->count;
}

static box measure(const bin *bins, size_t first, size_t end) {
    box own = {first, end};
    for (size_t i = first; i < end; i++) {
        add_bin(&own.total, &bins[i]);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        double error = 0;
        for (size_t i = first; i < end; i++) {
            double off = mean_of(&bins[i], axis) - mean_of(&own.total, axis);
            error += off * off * (double)bins[i].count;
        }
        own.axis = error > own.error ? axis : own.axis;
        own.error = fmax(error, own.error);
    }
    return own;
}

/* Returns where the bins above the box's mean now start. */
static size_t partition(bin *bins, const box *own) {
    size_t middle = own->first;
    for (size_t i = own->first; i < own->end; i++) {
        if (mean_of(&bins[i], own->axis) <= mean_of(&own->total, own->axis)) {
            bin low = bins[i];
            bins[i] = bins[middle];
            bins[middle++] = low;
        }
    }
    return middle;
}

static void set_color(eco_palette *palette, size_t index, const bin *group) {
    for (size_t i = 0; i < 3 && group->count > 0; i++) {
        palette->colors[index][i] = (uint8_t)(mean_of(group, i) + 0.5);
    }
}

static void split_boxes(bin *bins, size_t count, eco_palette *palette) {
    box boxes[ECO_PALETTE_SIZE] = {measure(bins, 0, count)};
    for (palette->count = 1; palette->count < ECO_PALETTE_SIZE; palette->count++) {
        box *worst = boxes;
        for (size_t i = 1; i < palette->count; i++) {
            worst = boxes[i].error > worst->error ? &boxes[i] : worst;
        }
        size_t middle = partition(bins, worst);
        if (middle == worst->first || middle == worst->end) {
            break;
        }
        boxes[palette->count] = measure(bins, middle, worst->end);
        *worst = measure(bins, worst->first, middle);
    }
    for (size_t i = 0; i < palette->count; i++) {
        set_color(palette, i, &boxes[i].total);
    }
}

typedef struct matching {
    bin *bins;
    size_t count;
    int32_t channels[3][ECO_PALETTE_SIZE];
} matching;

/* The index rides in the low byte of the distance, so the least of them names the nearest. */
ECO_KERNEL(match_bins, (matching * self, size_t first, size_t end), (self, first, end)) {
    for (size_t i = first; i < end; i++) {
        int32_t own[3];
        for (size_t axis = 0; axis < 3; axis++) {
            own[axis] =
                (int32_t)((double)self->bins[i].sums[axis] / (double)self->bins[i].count + 0.5);
        }
        int32_t best = INT32_MAX;
        for (int32_t index = 0; index < ECO_PALETTE_SIZE; index++) {
            int32_t red = self->channels[0][index] - own[0];
            int32_t green = self->channels[1][index] - own[1];
            int32_t blue = self->channels[2][index] - own[2];
            int32_t rank = (red * red + green * green + blue * blue) * ECO_PALETTE_SIZE + index;
            best = rank < best ? rank : best;
        }
        self->bins[i].nearest = (uint8_t)best;
    }
}

static void match_step(void *context, size_t index) {
    matching *self = context;
    match_bins(self, index * STEP_BINS, eco_min_size((index + 1) * STEP_BINS, self->count));
}

static void refine(eco_call *call, bin *bins, size_t count, eco_palette *palette) {
    matching self = {bins, count};
    for (size_t i = 0; i < ECO_PALETTE_SIZE; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            self.channels[axis][i] = palette->colors[i < palette->count ? i : 0][axis];
        }
    }
    eco_parallel_for(call->parallel, (count + STEP_BINS - 1) / STEP_BINS, match_step, &self);
    bin groups[ECO_PALETTE_SIZE] = {0};
    for (size_t i = 0; i < count; i++) {
        add_bin(&groups[bins[i].nearest], &bins[i]);
    }
    for (size_t i = 0; i < palette->count; i++) {
        set_color(palette, i, &groups[i]);
    }
}

bool eco_reduce_colors(eco_call *call, const eco_color *pixels, size_t count, eco_palette *palette,
                       uint8_t *indices) {
    /* By key: first its bin plus one, and then its index in the palette. */
    uint32_t *slots = ECO_CLEAR(call->scratch, uint32_t, BIN_COUNT);
    bin *bins = ECO_TAKE(call->scratch, bin, eco_min_size(count, BIN_COUNT));
    if (!slots || !bins) {
        return false;
    }
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = key_of(pixels[i]);
        if (slots[key] == 0) {
            bins[used] = (bin){.key = key};
            slots[key] = ++used;
        }
        add_bin(&bins[slots[key] - 1], &(bin){1, {pixels[i].red, pixels[i].green, pixels[i].blue}});
    }
    split_boxes(bins, used, palette);
    for (size_t round = 0; round < ROUNDS; round++) {
        refine(call, bins, used, palette);
    }
    for (size_t i = 0; i < used; i++) {
        slots[bins[i].key] = bins[i].nearest;
    }
    for (size_t i = 0; i < count; i++) {
        indices[i] = (uint8_t)slots[key_of(pixels[i])];
    }
    return true;
}
