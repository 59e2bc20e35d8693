/* Baking: a large area as square tiles, each as eco_world_export would write it.
 *
 *     bake.json                    what is being baked
 *     tiles/COLUMN/ROW/            a tile's files and manifest.json
 *     shared/                      files that form one tree over all tiles
 *
 * Any number of processes, on any machines, may bake into one folder at once. */
#ifndef ECOTONE_BAKING_H
#define ECOTONE_BAKING_H

#include <ecotone/ecotone.h>

#define ECO_BAKE_RECORD "bake.json"
/* The most tiles in a bake, and the most shards. */
#define ECO_MAX_TILES ((size_t)4096 * 4096)

typedef struct eco_bake {
    /* Its grid has the whole area, but the pixels of one tile. An area that is no whole number of
     * tiles grows east and south. It needs a folder, and has no picture or receiver. Formats and
     * layers are taken in order of name. */
    eco_export request;
    double tile_size; /* m */
    size_t shard;     /* this call's, from 0 */
    size_t shard_count;
} eco_bake;

/* Tiles, counted. `intact`, `damaged` and `foreign` are as they were found. */
typedef struct eco_tally {
    size_t all;     /* of the bake */
    size_t share;   /* those that this call was to see to */
    size_t intact;  /* finished, and true to their checksums */
    size_t damaged; /* there, but not intact */
    size_t foreign; /* of another bake than the folder's record describes */
    size_t baked;
} eco_tally;

/* Bakes each tile of the shard that is not intact. A folder that holds any other bake is refused.
 * A tile appears whole or not at all, and those that are finished stay if the call fails. The tally
 * is set even then.
 *
 * Regions stay in the world's cache as long as `memory_bytes` allows, which should hold a dozen of
 * an endless world's, or a bounded world's one. Of all other results it leaves only the latest 16
 * MiB. */
ECO_API bool eco_world_bake(eco_world *world, const eco_bake *bake, eco_tally *tally,
                            const eco_listener *listener);

/* Counts the tiles of the bake in a folder, reading every file, and names the first few that are
 * not intact in notes. They are no error. The bake is complete if `intact` is `all`. */
ECO_API bool eco_bake_inspect(const char *folder, eco_tally *tally, const eco_listener *listener);
/* The same for one shard of one bake. It writes nothing, and fails if the folder holds a bake that
 * eco_world_bake would refuse. The shard is complete if `intact` is `share`. */
ECO_API bool eco_world_inspect_bake(eco_world *world, const eco_bake *bake, eco_tally *tally,
                                    const eco_listener *listener);

#endif
