/* Draws a tileset from colours alone: patterned ground, and small figures. */
#include "tiles.h"

/* ---- Ground ---------------------------------------------------------------------------------- */

enum { DOTS = 16, STAMP_COLUMNS = 5, STAMP_ROWS = 3 };

/* A stamp is put at some of the spots. Its '-' darkens the ground and its '+' lightens it. */
typedef struct pattern {
    const char *name;
    const char *stamp[STAMP_ROWS];
    size_t stamps;
    float contrast;
    float grain;
} pattern;

static const pattern patterns[] = {
    {"grass", {" + + ", " - - ", "  -  "}, 4, 0.12F, 0.03F},
    {"leaves", {" ++  ", "++  -", " --- "}, 8, 0.15F, 0.05F},
    {"sand", {" +++ ", "+---+", "     "}, 3, 0.05F, 0.025F},
    {"mud", {" --- ", "-----", " +++ "}, 3, 0.13F, 0.05F},
    {"rock", {"++-  ", "  -++", "   --"}, 6, 0.16F, 0.06F},
    {"snow", {"     ", " --  ", "   - "}, 3, 0.05F, 0.01F},
    {"water", {"     ", " ++  ", "+  ++"}, 2, 0.11F, 0.01F},
};

/* However many of them are taken, they are well spread on a tile that repeats. */
static const size_t spots[][2] = {{1, 1}, {9, 9},   {10, 2}, {2, 8},
                                  {6, 5}, {14, 13}, {5, 13}, {13, 5}};

const char *eco_pattern_for(eco_color color) {
    eco_rgb rgb = eco_rgb_load(&color);
    float most = eco_max(rgb.red, eco_max(rgb.green, rgb.blue));
    float least = eco_min(rgb.red, eco_min(rgb.green, rgb.blue));
    if (least > 205) {
        return "snow";
    }
    if (most - least < 0.15F * most) {
        return "rock";
    }
    if (rgb.blue == most) {
        return "water";
    }
    if (rgb.green >= 0.97F * rgb.red) {
        return most < 150 ? "leaves" : "grass";
    }
    return most > 165 ? "sand" : "mud";
}

static eco_color ground_dot(const eco_tile *tile, size_t x, size_t y) {
    const pattern *own = patterns;
    for (size_t i = 0; i < ECO_COUNT(patterns); i++) {
        own = strcmp(patterns[i].name, tile->look) == 0 ? &patterns[i] : own;
    }
    double random = eco_hash_unit(eco_hash_cell(0, (int64_t)x, (int64_t)y));
    float light = 1 + own->grain * (float)(2 * random - 1);
    for (size_t i = 0; i < own->stamps; i++) {
        size_t column = (x + DOTS - spots[i][0]) % DOTS;
        size_t row = (y + DOTS - spots[i][1]) % DOTS;
        if (column < STAMP_COLUMNS && row < STAMP_ROWS && own->stamp[row][column] != ' ') {
            light += own->stamp[row][column] == '+' ? own->contrast : -own->contrast;
        }
    }
    eco_color color;
    eco_rgb_store(&color, eco_rgb_scale(eco_rgb_load(&tile->color), light));
    return color;
}

/* ---- Figures --------------------------------------------------------------------------------- */

/* A tapering line with round ends, in a square from 0 to 1 whose y runs down. */
typedef struct limb {
    const char *shape;
    float from[3]; /* x, y and radius */
    float to[3];
    bool is_bark;
} limb;

/* Later ones lie on top. */
static const limb limbs[] = {
    {"round", {0.5F, 0.95F, 0.08F}, {0.5F, 0.6F, 0.08F}, true},
    {"round", {0.5F, 0.42F, 0.38F}, {0.5F, 0.38F, 0.36F}},
    {"cone", {0.5F, 0.95F, 0.08F}, {0.5F, 0.6F, 0.08F}, true},
    {"cone", {0.25F, 0.74F, 0.1F}, {0.75F, 0.74F, 0.1F}},
    {"cone", {0.5F, 0.58F, 0.27F}, {0.5F, 0.05F, 0.04F}},
    {"palm", {0.5F, 0.95F, 0.08F}, {0.55F, 0.3F, 0.06F}, true},
    {"palm", {0.55F, 0.25F, 0.11F}, {0.12F, 0.45F, 0.06F}},
    {"palm", {0.55F, 0.25F, 0.11F}, {0.92F, 0.48F, 0.06F}},
    {"palm", {0.55F, 0.25F, 0.1F}, {0.22F, 0.1F, 0.06F}},
    {"palm", {0.55F, 0.25F, 0.1F}, {0.85F, 0.1F, 0.06F}},
    {"column", {0.45F, 0.62F, 0.07F}, {0.22F, 0.4F, 0.09F}},
    {"column", {0.55F, 0.55F, 0.07F}, {0.78F, 0.33F, 0.09F}},
    {"column", {0.5F, 0.88F, 0.13F}, {0.5F, 0.18F, 0.13F}},
    {"bare", {0.5F, 0.62F, 0.06F}, {0.18F, 0.25F, 0.04F}},
    {"bare", {0.5F, 0.48F, 0.06F}, {0.82F, 0.18F, 0.04F}},
    {"bare", {0.5F, 0.93F, 0.09F}, {0.47F, 0.08F, 0.04F}},
    {"rock", {0.42F, 0.7F, 0.29F}, {0.7F, 0.8F, 0.19F}},
    {"tuft", {0.45F, 0.93F, 0.08F}, {0.22F, 0.5F, 0.04F}},
    {"tuft", {0.55F, 0.93F, 0.08F}, {0.78F, 0.5F, 0.04F}},
    {"tuft", {0.5F, 0.93F, 0.08F}, {0.5F, 0.35F, 0.04F}},
};

/* Lit from the upper left, and dark at its rim. 0 outside. */
static float light_on(const limb *part, float x, float y) {
    float run = part->to[0] - part->from[0];
    float fall = part->to[1] - part->from[1];
    x -= part->from[0];
    y -= part->from[1];
    float share = eco_clamp((x * run + y * fall) / (run * run + fall * fall), 0, 1);
    float radius = eco_mix(part->from[2], part->to[2], share);
    x = (x - share * run) / radius;
    y = (y - share * fall) / radius;
    float squared = x * x + y * y;
    return squared > 1 ? 0 : (squared > 0.7F ? 0.72F : 1) - 0.2F * (x + y);
}

static eco_color figure_dot(const eco_tileset *set, const eco_tile *tile, size_t x, size_t y) {
    eco_color color = {0};
    for (size_t i = 0; i < ECO_COUNT(limbs); i++) {
        float light = strcmp(limbs[i].shape, tile->look) == 0
                          ? light_on(&limbs[i], ((float)x + 0.5F) / (float)set->side,
                                     ((float)y + 0.5F) / (float)set->side)
                          : 0;
        if (light > 0) {
            eco_rgb own = eco_rgb_load(limbs[i].is_bark ? &set->bark : &tile->color);
            eco_rgb_store(&color, eco_rgb_scale(own, light));
        }
    }
    return color;
}

bool eco_write_tileset(eco_call *call, const eco_tileset *set, const char *name) {
    size_t side = set->side;
    eco_png png = eco_png_into(call, eco_call_create(call, name), ECO_TILES_ACROSS * side,
                               eco_tileset_rows(set) * side);
    eco_color *pixels = ECO_CLEAR(call->scratch, eco_color, png.columns * png.rows);
    if (!png.context || !pixels) {
        return false;
    }
    for (size_t i = 0; i < set->count; i++) {
        const eco_tile *tile = &set->tiles[i];
        eco_color *corner =
            pixels + (i / ECO_TILES_ACROSS * png.columns + i % ECO_TILES_ACROSS) * side;
        for (size_t y = 0; y < side; y++) {
            for (size_t x = 0; x < side; x++) {
                corner[y * png.columns + x] =
                    tile->is_figure ? figure_dot(set, tile, x, y)
                                    : ground_dot(tile, x * DOTS / side, y * DOTS / side);
            }
        }
    }
    return eco_png_write_colors(&png, pixels, NULL);
}
