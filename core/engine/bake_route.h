/* Which tiles of a bake a shard takes, and in what order. It holds no list of them. */
#ifndef ECO_ENGINE_BAKE_ROUTE_H
#define ECO_ENGINE_BAKE_ROUTE_H

#include <ecotone/baking.h>
#include <ecotone/plugin.h>

/* Tiles are numbered row by row. */
typedef struct eco_route {
    size_t tile_count; /* the shard's */
    size_t step_count;

    uint64_t columns;
    uint64_t band[2];  /* the number of the band's first tile, and of the one after its last */
    uint64_t share[2]; /* likewise the shard's, counted column by column within the band */
    uint64_t turn;     /* the shard takes the steps that leave this over when divided by `turns` */
    uint64_t turns;
    uint64_t first_row;
    uint64_t row_count;
    uint64_t strip_rows;
    uint64_t slab_columns;
} eco_route;

/* `region_size` is as in eco_world_info. */
eco_route eco_route_plan(const eco_bake *bake, const eco_tiling *tiling, double region_size);
/* Sets the column and row that a step comes to. False if that tile is another shard's. */
bool eco_route_step(const eco_route *route, size_t step, eco_tiling *tile);

#endif
