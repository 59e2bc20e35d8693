#ifndef ECO_TILES_H
#define ECO_TILES_H

#include "common/common.h"

extern const eco_stage eco_tiled_stage;
extern const eco_stage eco_xyz_stage;

/* ---- tileset.c ------------------------------------------------------------------------------- */

typedef struct eco_tile {
    const char *name;
    const char *look; /* a biome's `tile`, or a species' `shape` */
    eco_color color;
    bool is_figure; /* it stands on nothing, instead of filling its square */
    double width;   /* of a figure, in metres */
} eco_tile;

typedef struct eco_tileset {
    size_t count;
    eco_tile *tiles;
    size_t side; /* of each, in pixels */
    eco_color bark;
} eco_tileset;

enum { ECO_TILES_ACROSS = 8 };

ECO_INLINE size_t eco_tileset_rows(const eco_tileset *set) {
    return (set->count + ECO_TILES_ACROSS - 1) / ECO_TILES_ACROSS;
}

/* The pattern that ground of this colour most likely has. */
const char *eco_pattern_for(eco_color color);
bool eco_write_tileset(eco_call *call, const eco_tileset *set, const char *name);

#endif
