/* Terrain on a grid, in square tiles that viewers can cull. A band of them is sampled at once, and
 * its tiles are then meshed in parallel. */
#include "glb.h"

/* Cells along a tile's side. Its vertices have 16-bit indices, and its work stays in cache. */
enum { TILE = 128 };

typedef struct tile {
    eco_arena *arena;
    eco_chunk chunk;
    eco_patch patch;
    bool made;
} tile;

typedef struct band {
    eco_scene *scene;
    size_t count;
    tile *tiles;
    const void *values[ECO_GLB_MOST_SAMPLED];
    int whole_indices; /* the accessor that all whole, unsimplified tiles share, or -1 */
} band;

static bool lies_across_outline(const eco_glb_plan *plan, const eco_patch *patch,
                                const uint32_t *corners) {
    uint32_t a = patch->picks[corners[0]];
    uint32_t b = patch->picks[corners[1]];
    uint32_t c = patch->picks[corners[2]];
    const float *water = patch->values[ECO_GLB_WATER];
    bool across = water && ((water[a] > 0) != (water[b] > 0) || (water[a] > 0) != (water[c] > 0));
    for (size_t i = 0; i < plan->layer_count; i++) {
        const eco_label *labels = patch->values[ECO_GLB_RIVERS + i];
        across |= plan->layers[i].source.type == ECO_LABELS &&
                  (labels[a] != labels[b] || labels[a] != labels[c]);
    }
    return across;
}

static bool simplify(const eco_glb_plan *plan, eco_patch *patch, eco_arena *arena) {
    eco_triangles *ground = &patch->ground;
    uint8_t *kept = ECO_CLEAR(arena, uint8_t, ground->face_count);
    for (size_t face = 0; kept && plan->keeps_outlines && face < ground->face_count; face++) {
        kept[face] = lies_across_outline(plan, patch, ground->corners + 3 * face);
    }
    if (!kept || !eco_terrain_simplify(ground, &(eco_simplifying){plan->tolerance, kept}, arena)) {
        return false;
    }
    const uint32_t *origins = eco_terrain_compact(ground, arena);
    for (size_t i = 0; origins && i < ground->vertex_count; i++) {
        patch->picks[i] = patch->picks[origins[i]];
    }
    return origins != NULL;
}

static void make_tile(void *context, size_t index) {
    const band *self = context;
    const eco_glb_plan *plan = self->scene->plan;
    tile *own = &self->tiles[index];
    const eco_chunk *chunk = &own->chunk;
    eco_patch *patch = &own->patch;
    size_t stride = plan->grid.columns + 3;
    const float *heights = self->values[ECO_GLB_HEIGHT];
    *patch = (eco_patch){.values = self->values,
                         .picks = ECO_TAKE(own->arena, uint32_t, (TILE + 1) * (TILE + 1))};
    for (size_t row = 0, vertex = 0; patch->picks && row <= chunk->rows; row++) {
        for (size_t i = 0; i <= chunk->columns; i++) {
            patch->picks[vertex++] = (uint32_t)((row + 1) * stride + chunk->column + i + 1);
        }
    }
    own->made =
        patch->picks &&
        eco_terrain_mesh(chunk, heights + chunk->column, stride, &patch->ground, own->arena) &&
        eco_flood_patch(plan, patch, plan->tolerance > 0, own->arena) &&
        (plan->tolerance == 0 || simplify(plan, patch, own->arena));
}

static int indices_of(band *self, const eco_triangles *ground) {
    bool whole = self->scene->plan->tolerance == 0 && ground->face_count == 2 * TILE * TILE;
    if (whole && self->whole_indices >= 0) {
        return self->whole_indices;
    }
    int indices = eco_document_indices(&self->scene->document, ground);
    self->whole_indices = whole ? indices : self->whole_indices;
    return indices;
}

static size_t tile_side(size_t first, size_t count) {
    return count - first < TILE ? count - first : TILE;
}

static bool add_band(band *self, size_t row) {
    eco_scene *scene = self->scene;
    eco_call *call = scene->call;
    eco_grid grid = scene->plan->grid;
    eco_chunk whole = {grid, 0, row, grid.columns, tile_side(row, grid.rows)};
    eco_batch batch;
    if (!eco_chunk_batch(&whole, &batch, call->scratch) ||
        !eco_scene_sample(scene, &batch, self->values)) {
        return false;
    }
    for (size_t i = 0; i < self->count; i++) {
        self->tiles[i].chunk =
            (eco_chunk){grid, i * TILE, row, tile_side(i * TILE, grid.columns), whole.rows};
        eco_arena_rewind(self->tiles[i].arena, (eco_mark){0});
    }
    eco_parallel_for(call->parallel, self->count, make_tile, self);
    for (size_t i = 0; i < self->count; i++) {
        const eco_patch *patch = &self->tiles[i].patch;
        if (!self->tiles[i].made) {
            return eco_out_of_memory(call->report);
        }
        eco_scene_patch(scene, patch, indices_of(self, &patch->ground));
    }
    return eco_document_check(&scene->document, call->report);
}

bool eco_add_grid(eco_scene *scene) {
    eco_call *call = scene->call;
    const eco_grid *grid = &scene->plan->grid;
    const eco_grid *asked = &call->order->grid;
    if (grid->columns != asked->columns || grid->rows != asked->rows) {
        eco_report_add(call->report, ECO_NOTE, ECO_NOWHERE,
                       "world.glb has %zu x %zu cells of terrain; for one to each pixel, add --set "
                       "glb.max_cells=%zu",
                       grid->columns, grid->rows,
                       asked->columns > asked->rows ? asked->columns : asked->rows);
    }
    size_t count = (grid->columns + TILE - 1) / TILE;
    band self = {scene, count, ECO_CLEAR(call->scratch, tile, count), .whole_indices = -1};
    bool sound = self.tiles != NULL;
    for (size_t i = 0; sound && i < count; i++) {
        self.tiles[i].arena = eco_arena_create();
        sound = self.tiles[i].arena || eco_out_of_memory(call->report);
    }
    eco_mark mark = eco_arena_mark(call->scratch);
    for (size_t row = 0; sound && row < grid->rows; row += TILE) {
        sound = eco_call_progress(call, (double)row / (double)grid->rows) && add_band(&self, row);
        eco_arena_rewind(call->scratch, mark);
    }
    for (size_t i = 0; self.tiles && i < count; i++) {
        eco_arena_destroy(self.tiles[i].arena);
    }
    return sound;
}
