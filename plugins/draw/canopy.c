/* Woods from too far away for single trees: what each biome's table would look like on average,
 * with the grain of crowns and gaps that pixels of this size would show. */
#include "crowns.h"
#include "shade.h"

#include "common/groves.h"

enum { SAMPLES = 32 };

/* Groves are drawn if they are this many pixels apart, and crowns cover this much of the ground. */
static const double FINEST_GROVES = 3;
static const float THINNEST_GROVES = 0.03F;

/* A pixel under a canopy is its ground times alpha, plus the other channels. */
typedef struct roof {
    eco_color mean;
    eco_color samples[SAMPLES]; /* of single spots: on a crown, or in a gap */
} roof;

enum { CLEARING, AVERAGE, GROVE, DENSITIES };

struct eco_canopy {
    roof roofs[DENSITIES];
    eco_noise groves; /* its wavelength is 0 if there are none to show */
};

/* Trees keep apart, so they hide more than as many dropped at random. */
static float hidden_by(float area) {
    return 1 - (float)eco_exp(-area * (1 + 0.4 * area));
}

static eco_color veil(eco_rgb crowns, float ground) {
    eco_color color;
    eco_rgb_store(&color, crowns);
    color.alpha = (uint8_t)eco_channel_byte(255 * ground);
    return color;
}

typedef struct stand {
    size_t count;
    eco_look *looks;
    float *areas;  /* of each species' crowns, for each square metre of ground */
    float crowns;  /* their sum */
    float shadows; /* likewise */
} stand;

static bool measure(eco_setup *setup, const eco_value *table, eco_sun sun, stand *trees) {
    const eco_value *species = eco_number(table, "enabled") != 0 ? eco_get(table, "species") : NULL;
    size_t count = eco_count(species);
    *trees = (stand){count, ECO_TAKE(setup->arena, eco_look, count),
                     ECO_TAKE(setup->arena, float, count)};
    double total = 1e-30;
    for (size_t i = 0; i < count; i++) {
        total += eco_number(species->items[i], "weight");
    }
    const eco_value *const *scales = eco_get(table, "scale_variation")->items;
    double scale = (scales[0]->number + scales[1]->number) / 2;
    for (size_t i = 0; trees->looks && trees->areas && i < count; i++) {
        eco_look look = trees->looks[i] = eco_look_of(setup, species->items[i]->key);
        float share = (float)(eco_number(table, "density") / 1e4 * scale * scale *
                              eco_number(species->items[i], "weight") / total) *
                      eco_shape_cover(look.shape);
        trees->areas[i] = share * (float)ECO_PI * look.radius * look.radius;
        trees->crowns += trees->areas[i];
        trees->shadows += share * 1.1F * look.radius * look.height * eco_shadow_length(sun);
    }
    return trees->looks && trees->areas;
}

static void fill_canopy(const stand *trees, float density, const eco_light *light, roof *canopy) {
    float cover = hidden_by(density * trees->crowns);
    float shaded = ECO_SHADOW_DEPTH * hidden_by(density * trees->shadows);
    float gap = eco_shadow_gain(light, shaded).green;
    eco_rgb gain = eco_shadow_gain(light, 0.3F * shaded);
    eco_rgb mean = {0};
    float seen = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        canopy->samples[i] = veil(mean, gap);
    }
    for (size_t i = 0, sample = 0; cover > 0 && i < trees->count; i++) {
        eco_rgb color = eco_rgb_times(trees->looks[i].color, gain);
        float share = cover * trees->areas[i] / trees->crowns;
        seen += share;
        mean = share > 0 ? eco_rgb_mix(mean, color, share / seen) : mean;
        for (; sample < SAMPLES && (float)sample + 0.5F < seen * SAMPLES; sample++) {
            /* A crown's sunny side, its top, or its shady side. */
            canopy->samples[sample] =
                veil(eco_rgb_scale(color, 0.7F + 0.3F * (float)(sample % 3)), 0);
        }
    }
    canopy->mean = veil(eco_rgb_scale(mean, cover), (1 - cover) * gap);
}

bool eco_plan_canopies(eco_setup *setup, eco_shading *self) {
    const eco_layer *biomes = eco_setup_layer(setup, BIOME);
    if (!biomes || eco_number(setup->with, "canopy") == 0) {
        return true;
    }
    eco_canopy *canopies = ECO_CLEAR(setup->arena, eco_canopy, biomes->labels.count);
    uint64_t stream = eco_hash_name(setup->seed, eco_get(setup->with, "groves")->text);
    for (size_t i = 0; canopies && i < biomes->labels.count; i++) {
        const eco_value *name = eco_setup_key(setup, "biomes", biomes->labels.names[i], "trees");
        const eco_value *table = name ? eco_setup_resolve(setup, "trees", name) : NULL;
        stand trees = {0};
        if (name && (!table || !measure(setup, table, self->light.sun, &trees))) {
            return false;
        }
        float clustering = name ? (float)eco_number(table, "clustering") : 0;
        for (int at = 0; at < DENSITIES; at++) {
            fill_canopy(&trees, 1 + clustering * (float)(at - AVERAGE), &self->light,
                        &canopies[i].roofs[at]);
        }
        if (name && clustering * trees.crowns > THINNEST_GROVES) {
            canopies[i].groves =
                eco_grove_noise(setup, stream, name, table, biomes->labels.names[i]);
        }
    }
    self->canopies = canopies;
    return canopies != NULL;
}

/* A pixel's own number, from its place on a lattice that is finer than the pixels. */
static uint32_t line_key(double position, double pixel, uint64_t axis) {
    return (uint32_t)eco_hash(axis, (uint64_t)(int64_t)floor(3 * position / pixel));
}

typedef struct veiling {
    const eco_canopy *canopies;
    const uint32_t *column_keys;
    size_t columns;
    float grain;
    float share;
} veiling;

ECO_KERNEL(veil_row,
           (veiling with, const eco_label *biomes, const uint8_t *densities, uint32_t row_key,
            eco_color *restrict picks, eco_color *restrict colors),
           (with, biomes, densities, row_key, picks, colors)) {
    eco_color *means = picks + with.columns;
    for (size_t i = 0; i < with.columns; i++) {
        const roof *canopy = &with.canopies[biomes[i]].roofs[densities[i]];
        picks[i] = canopy->samples[(with.column_keys[i] ^ row_key) * 0x9e3779b1U >> 27];
        means[i] = canopy->mean;
    }
    for (size_t i = 0; i < with.columns; i++) {
        float kept = eco_mix(eco_alpha_load(&means[i]), eco_alpha_load(&picks[i]), with.grain);
        eco_rgb crowns = eco_rgb_mix(eco_rgb_load(&means[i]), eco_rgb_load(&picks[i]), with.grain);
        eco_rgb ground = eco_rgb_scale(eco_rgb_load(&colors[i]), eco_mix(1, kept, with.share));
        eco_rgb_store(&colors[i], (eco_rgb){ground.red + with.share * crowns.red,
                                            ground.green + with.share * crowns.green,
                                            ground.blue + with.share * crowns.blue});
    }
}

static bool any_trees(const eco_canopy *canopies, const eco_label *biomes, size_t count) {
    return memcmp(biomes, biomes + 1, (count - 1) * sizeof *biomes) != 0 ||
           canopies[biomes[0]].roofs[AVERAGE].mean.alpha < 255;
}

static const eco_label *biomes_of_row(const eco_call *call, size_t row) {
    return (const eco_label *)call->in[BIOME] + (row + 1) * (call->batch.columns + 2) + 1;
}

/* Sets the density of each pixel of one biome. Noise is taken at those alone. */
static bool find_groves(eco_call *call, const eco_noise *groves, eco_label biome,
                        uint8_t *densities) {
    const eco_batch *batch = &call->batch;
    eco_mark mark = eco_arena_mark(call->scratch);
    double *x = ECO_TAKE(call->scratch, double, batch->count);
    double *z = ECO_TAKE(call->scratch, double, batch->count);
    size_t *pixels = ECO_TAKE(call->scratch, size_t, batch->count);
    float *noise = ECO_TAKE(call->scratch, float, batch->count);
    if (!x || !z || !pixels || !noise) {
        return false;
    }
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        const eco_label *biomes = biomes_of_row(call, row);
        for (size_t i = 0; i < batch->columns; i++) {
            if (biomes[i] == biome) {
                x[count] = batch->column_x[i];
                z[count] = batch->row_z[row];
                pixels[count++] = row * batch->columns + i;
            }
        }
    }
    eco_batch own = eco_batch_points(count, x, z);
    eco_noise_sample(groves, &own, noise);
    for (size_t i = 0; i < count; i++) {
        densities[pixels[i]] = (uint8_t)(AVERAGE + 0.5 + eco_grove_strength(noise[i]));
    }
    eco_arena_rewind(call->scratch, mark);
    return true;
}

static const uint8_t *find_densities(eco_call *call, const eco_canopy *canopies) {
    size_t biome_count = eco_call_layer(call, BIOME)->labels.count;
    bool *present = ECO_CLEAR(call->scratch, bool, biome_count);
    uint8_t *densities = ECO_TAKE(call->scratch, uint8_t, call->batch.count);
    if (!present || !densities) {
        return NULL;
    }
    memset(densities, AVERAGE, call->batch.count);
    const eco_label *biomes = call->in[BIOME];
    for (size_t i = 0; i < (call->batch.columns + 2) * (call->batch.rows + 2); i++) {
        present[biomes[i]] = true;
    }
    for (size_t i = 0; i < biome_count; i++) {
        if (present[i] && canopies[i].groves.wavelength > FINEST_GROVES * eco_pixel_size(call) &&
            !find_groves(call, &canopies[i].groves, (eco_label)i, densities)) {
            return NULL;
        }
    }
    return densities;
}

bool eco_draw_canopy(eco_call *call, const eco_shading *self) {
    /* A pixel of this many metres shows a third of the difference between crown and gap. */
    const float crown = 9;
    const eco_batch *batch = &call->batch;
    float pixel = (float)eco_pixel_size(call);
    /* Half-seen trees on a half-seen canopy would let more ground through than either whole. */
    float marks = eco_marks_share(call);
    float share = 1 - marks * marks;
    if (!self->canopies || share == 0) {
        return true;
    }
    uint32_t *keys = ECO_TAKE(call->scratch, uint32_t, batch->columns);
    eco_color *picks = ECO_TAKE(call->scratch, eco_color, 2 * batch->columns);
    const uint8_t *densities = find_densities(call, self->canopies);
    if (!keys || !picks || !densities) {
        return false;
    }
    for (size_t i = 0; i < batch->columns; i++) {
        keys[i] = line_key(batch->column_x[i], call->pixel_width, 0);
    }
    veiling with = {self->canopies, keys, batch->columns, crown / (crown + 2 * pixel), share};
    for (size_t row = 0; row < batch->rows; row++) {
        const eco_label *biomes = biomes_of_row(call, row);
        if (any_trees(self->canopies, biomes, batch->columns)) {
            veil_row(with, biomes, densities + row * batch->columns,
                     line_key(batch->row_z[row], call->pixel_depth, 1), picks,
                     (eco_color *)call->out[0] + row * batch->columns);
        }
    }
    return true;
}
