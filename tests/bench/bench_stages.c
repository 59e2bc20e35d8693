/* Every stage in the registry, by the engine's own timings of it. Each world runs once with a tenth
 * of its sites, pixels and ground, and once with all. A stage's row is from the world in which its
 * uses cost most. */
#include "process.h"
#include "worlds.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PIXELS = 1024, METRES = 3000, SURVEY_SIDE = 1024, MOST_LAYERS = 64 };

/* Worlds for the stages that no shipped one uses. Their names start with SPARE, and they run last.
 */
#define SPARE "spare-"
static const char SPARES[] =
    "worlds:\n"
    "  spare-survey:\n"
    "    size: 16384\n"
    "    sites: {grid: 1024}\n"
    "    stages:\n"
    "      - {use: heightmap, with: {file: survey.raw, range: [-50, 900]}}\n"
    "      - {use: drainage}\n"
    "      - {use: sea}\n"
    "      - {use: biomes, with: {default: desert}}\n"
    "  spare-ring:\n"
    "    extends: cells\n"
    "    stages: {ring: {use: border_sites, after: relax_2}}\n";

/* The export that asks least of each type of layer. Sites are run by what reads them. */
static const char *const FORMATS[] = {
    [ECO_FIELD] = "npy",     [ECO_LABELS] = "npy", [ECO_COLORS] = "npy", [ECO_POINTS] = "csv",
    [ECO_LINES] = "geojson", [ECO_SITES] = NULL,   [ECO_MESH] = "glb"};

typedef struct cost {
    const char *world;
    double seconds[2];
} cost;

typedef struct survey {
    bench_run *bench;
    const eco_registry *registry;
    const char *mod;
    size_t stage_count;
    cost *dearest; /* by the registry's order of stages */
    cost *current;
    const eco_world_stage *uses;
    size_t size; /* 0 or 1 */
} survey;

static void write_spares(bench_run *bench) {
    FILE *file = process_create(bench, "spares/data/world.yaml");
    fputs(SPARES, file);
    process_close(file);
    file = process_create(bench, "spares/data/survey.raw");
    for (int i = 0; i < SURVEY_SIDE * SURVEY_SIDE; i++) {
        int row = i / SURVEY_SIDE;
        uint16_t height = (uint16_t)(32000 * (1 + sin(0.02 * row) * sin(0.03 * (i % SURVEY_SIDE))));
        fwrite(&height, sizeof height, 1, file);
    }
    process_close(file);
}

static const eco_stage *stage_at(const survey *self, size_t index) {
    return eco_registry_stage(self->registry, index)->stage;
}

static const char *case_name(const survey *self, const char *stage) {
    return bench_format(self->bench, "stages.%s", stage);
}

static bool add_timings(void *context, const char *name, const void *bytes, size_t size) {
    survey *self = context;
    json_t *manifest = strcmp(name, "manifest.json") == 0 ? json_loadb(bytes, size, 0, NULL) : NULL;
    const json_t *timings = json_object_get(manifest, "timings");
    for (const eco_world_stage *use = self->uses; timings && use->name; use++) {
        for (size_t i = 0; i < self->stage_count; i++) {
            if (strcmp(stage_at(self, i)->name, use->stage->name) == 0) {
                self->current[i].seconds[self->size] +=
                    json_number_value(json_object_get(timings, use->name)) / 1e3;
            }
        }
    }
    json_decref(manifest);
    return true;
}

static void add_once(const char **list, size_t *count, const char *item) {
    for (size_t i = 0; i < *count; i++) {
        if (strcmp(list[i], item) == 0) {
            return;
        }
    }
    list[(*count)++] = item;
}

static bool is_first_use(const survey *self, const eco_world_stage *use) {
    const eco_world_stage *first = self->uses;
    while (strcmp(first->stage->name, use->stage->name) != 0) {
        first++;
    }
    return first == use;
}

/* Asks for the map, and for a layer from the first use of each stage, so that each one runs. */
static void run_stages(survey *self, bench_world *scene, eco_grid grid) {
    const char *formats[ECO_COUNT(FORMATS)] = {"npy"};
    const char *layers[MOST_LAYERS] = {"map"};
    eco_export request = {grid, NULL, formats, 1, layers, 1, .receiver = {add_timings, self}};
    for (const eco_world_stage *use = self->uses; use->name; use++) {
        const eco_layer *layer = use->layer_count > 0 ? use->layers[0] : NULL;
        if (layer && FORMATS[layer->type] && is_first_use(self, use) &&
            request.layer_count < MOST_LAYERS) {
            add_once(formats, &request.format_count, FORMATS[layer->type]);
            layers[request.layer_count++] =
                bench_format(self->bench, "%s@%s", layer->name, use->name);
        }
    }
    eco_world_export(scene->world, &request, &scene->listener);
}

static bool uses_wanted_stage(const survey *self) {
    bool wanted = false;
    for (const eco_world_stage *use = self->uses; use->name; use++) {
        wanted |= bench_wants(self->bench, case_name(self, use->stage->name));
    }
    return wanted;
}

static void measure_size(survey *self, const eco_value *definition, double share) {
    size_t sites = 0;
    const char *setting = bench_sites_setting(self->bench, definition, share, &sites);
    bench_world scene = {bench_options(self->bench, definition->key), bench_listener(self->bench)};
    scene.options.sources.mods = &self->mod;
    scene.options.sources.mod_count = 1;
    scene.options.sources.settings = &setting;
    scene.options.sources.setting_count = setting != NULL;
    bench_reopen(&scene);
    eco_arena *arena = eco_arena_create();
    self->uses = arena ? eco_world_stages(scene.world, arena) : NULL;
    bench_need(self->uses);
    if (uses_wanted_stage(self)) {
        eco_area all = eco_world_describe(scene.world)->area;
        double side = METRES * sqrt(share);
        size_t pixels = (size_t)round(PIXELS * sqrt(share));
        run_stages(
            self, &scene,
            (eco_grid){{all.x + (all.width - side) / 2, all.z + (all.depth - side) / 2, side, side},
                       pixels,
                       pixels});
    }
    eco_arena_destroy(arena);
    eco_world_close(scene.world);
}

static void measure_world(survey *self, const eco_value *definition, bool spare) {
    memset(self->current, 0, self->stage_count * sizeof(cost));
    for (self->size = 0; self->size < 2; self->size++) {
        measure_size(self, definition, self->size == 0 ? 0.1 : 1);
    }
    for (size_t i = 0; i < self->stage_count; i++) {
        const cost *found = &self->current[i];
        if (found->seconds[0] > 0 && found->seconds[1] > self->dearest[i].seconds[1] &&
            !(spare && self->dearest[i].world)) {
            self->dearest[i] = (cost){definition->key, {found->seconds[0], found->seconds[1]}};
        }
    }
}

static bool is_wanted(const survey *self, const eco_stage *stage) {
    return stage->kind != ECO_STAGE_EXPORT &&
           bench_wants(self->bench, case_name(self, stage->name));
}

static void record(const survey *self, const char *stage, const cost *found) {
    if (!found->world) {
        bench_gap(self->bench, "no world ran the stage `%s`; add it to SPARES in bench_stages.c",
                  stage);
        return;
    }
    bench_case timed = {bench_format(self->bench, "%s.%s", case_name(self, stage), found->world)};
    for (size_t size = 0; size < 2; size++) {
        timed.units = size == 0 ? 1 : 10;
        bench_record(self->bench, &timed, found->seconds[size]);
    }
}

BENCH(stages) {
    write_spares(bench);
    survey self = {bench, .mod = process_path(bench, "spares")};
    eco_registry *registry =
        eco_registry_open(&(eco_sources){&self.mod, 1}, bench_listener(bench).report);
    self.registry = registry;
    bool wanted = false;
    for (; eco_registry_stage(registry, self.stage_count); self.stage_count++) {
        wanted |= is_wanted(&self, stage_at(&self, self.stage_count));
    }
    self.dearest = bench_allocate(self.stage_count, sizeof(cost));
    self.current = bench_allocate(self.stage_count, sizeof(cost));
    const eco_value *worlds = eco_registry_definitions(registry, "worlds");
    for (size_t i = 0; wanted && i < 2 * worlds->count; i++) {
        const eco_value *world = worlds->items[i % worlds->count];
        bool spare = strncmp(world->key, SPARE, strlen(SPARE)) == 0;
        if (spare == (i >= worlds->count)) {
            measure_world(&self, world, spare);
        }
    }
    for (size_t i = 0; i < self.stage_count; i++) {
        if (is_wanted(&self, stage_at(&self, i))) {
            record(&self, stage_at(&self, i)->name, &self.dearest[i]);
        }
    }
    free(self.current);
    free(self.dearest);
    eco_registry_close(registry);
}
