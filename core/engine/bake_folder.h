/* A bake's folder: its record, and its tiles. */
#ifndef ECO_ENGINE_BAKE_FOLDER_H
#define ECO_ENGINE_BAKE_FOLDER_H

#include "engine/export.h"

#include <ecotone/baking.h>

#define ECO_TILES "tiles"
#define ECO_SHARED "shared"

typedef struct eco_bake_folder {
    const char *path;
    int record;          /* a descriptor, whose bytes stand for the tiles in locks */
    eco_digest identity; /* of the record; it starts every tile's checksum */
    eco_tiling tiling;   /* its columns and rows */
} eco_bake_folder;

/* ---- bake_record.c --------------------------------------------------------------------------- */

/* Starts a bake in its folder, or joins the same one there. `first` is its first tile's export. */
bool eco_bake_join(eco_bake_folder *folder, const eco_bake *bake, const eco_planned_export *first,
                   eco_report *report);
/* Opens whatever bake is there, to read it. */
bool eco_bake_open(eco_bake_folder *folder, const char *path, eco_arena *arena, eco_report *report);
/* Opens the bake that is there to read it, and refuses any that eco_bake_join would. */
bool eco_bake_open_same(eco_bake_folder *folder, const eco_bake *bake,
                        const eco_planned_export *first, eco_report *report);
/* After any of those has succeeded. */
void eco_bake_close(const eco_bake_folder *folder);

/* False if another run holds the tile. The system frees the tiles of a run that dies. */
bool eco_bake_lock(const eco_bake_folder *folder, const eco_tiling *tile);
void eco_bake_unlock(const eco_bake_folder *folder, const eco_tiling *tile);

/* ---- bake_tile.c ----------------------------------------------------------------------------- */

typedef struct eco_tile {
    const eco_bake_folder *folder;
    size_t column;
    size_t row;
    const char *path;
    const char *staging;
} eco_tile;

typedef enum eco_tile_state {
    ECO_TILE_UNKNOWN, /* after an error */
    ECO_TILE_MISSING,
    ECO_TILE_DAMAGED,
    ECO_TILE_FOREIGN, /* made under another record */
    ECO_TILE_INTACT
} eco_tile_state;

bool eco_tile_name(eco_tile *tile, const eco_bake_folder *folder, const eco_tiling *tiling,
                   eco_arena *arena, eco_report *report);
eco_tile_state eco_tile_examine(const eco_tile *tile, eco_arena *arena, eco_report *report);
/* The tile must be locked, have nothing staged, and outlive the output. */
eco_output *eco_output_to_tile(const eco_tile *tile, eco_report *report);

#endif
