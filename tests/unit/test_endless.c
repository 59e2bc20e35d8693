/* The endless world where its regions meet. ECOTONE_ENDLESS_SITES sets the sites across a region:
 * the shipped 768 take about ten times as long. */
#include "modding.h"

#include <ecotone/ecotone.h>
#include <ecotone/rivers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCAN = 128 /* m */, TRANSECT = 1601, MOST_CROSSINGS = 64 };
enum { HEIGHT, TEMPERATURE, RAIN, WATER, DISTANCE, LAYER_COUNT };

static const char *const LAYERS[] = {"height", "temperature", "rain", "water", "water_distance"};
static const eco_area PLACES[] = {{-9000, -9000, 18000, 18000},
                                  {1e9 - 9000, -1e9 - 9000, 18000, 18000}};

typedef struct trip {
    eco_world *world;
    eco_listener listener;
    eco_arena *arena;
    int erosions;
} trip;

static bool count_erosions(void *context, const char *work, double done) {
    ((trip *)context)->erosions += strcmp(work, "erosion") == 0 && done == 0;
    return true;
}

static void set_out(trip *self, const char *world, const char *mod, size_t memory_bytes) {
    const char *sites = getenv("ECOTONE_ENDLESS_SITES");
    char setting[64];
    (void)snprintf(setting, sizeof setting, "worlds.endless.sites.grid=%s", sites ? sites : "192");
    const char *settings[] = {setting};
    eco_options options = eco_options_defaults();
    options.sources =
        (eco_sources){&mod, mod != NULL, .settings = settings, .setting_count = 1, .world = world};
    options.memory_bytes = memory_bytes;
    *self = (trip){NULL, {eco_report_create(), count_erosions, self}, eco_arena_create()};
    self->world = eco_world_open(&options, self->listener.report);
}

static void come_home(trip *self) {
    eco_world_close(self->world);
    eco_report_destroy(self->listener.report);
    eco_arena_destroy(self->arena);
}

static float *sample(trip *self, const char *layer, eco_batch batch) {
    void *values = ECO_TAKE(self->arena, float, batch.count);
    eco_world_sample(self->world, &batch, 1, &layer, &values, &self->listener);
    assert_no_messages(self->listener.report);
    return values;
}

static bool same_region(eco_region_id a, eco_region_id b) {
    return a.column == b.column && a.row == b.row;
}

typedef struct spot {
    double x;
    double z;
} spot;

static eco_region_id region_at(trip *self, spot at) {
    eco_region_id region;
    eco_batch one = eco_batch_points(1, &at.x, &at.z);
    assert_true(eco_world_regions(self->world, &one, &region, &self->listener));
    return region;
}

static size_t count_regions_at_corners(trip *self, spot corner, double side) {
    eco_region_id regions[4];
    size_t count = 0;
    for (int k = 0; k < 4; k++) {
        regions[k] = region_at(self, (spot){corner.x + (k & 1) * side, corner.z + (k >> 1) * side});
        bool fresh = true;
        for (int other = 0; other < k; other++) {
            fresh &= !same_region(regions[k], regions[other]);
        }
        count += fresh;
    }
    return count;
}

/* Halves a square for as long as one of its quarters has as many regions at its corners. */
static spot close_in(trip *self, spot corner, double side, size_t regions) {
    for (int k = 0; k < 4 && side > 1; k++) {
        spot part = {corner.x + (k & 1) * side / 2, corner.z + (k >> 1) * side / 2};
        if (count_regions_at_corners(self, part, side / 2) >= regions) {
            return close_in(self, part, side / 2, regions);
        }
    }
    return (spot){corner.x + side / 2, corner.z + side / 2};
}

/* Points at which at least so many regions meet, spread over an area. */
static size_t find_meetings(trip *self, eco_area area, size_t regions, spot *found) {
    size_t scan = (size_t)(area.width / SCAN);
    double side = SCAN;
    size_t count = 0;
    for (size_t i = 0; i < scan * scan && count < MOST_CROSSINGS; i++) {
        size_t cell = i * 7919 % (scan * scan);
        size_t row = cell / scan;
        spot corner = {area.x + (double)(cell % scan) * side, area.z + (double)row * side};
        if (count_regions_at_corners(self, corner, side) >= regions) {
            found[count++] = close_in(self, corner, side, regions);
        }
    }
    return count;
}

/* The greatest change in a layer from one position to the next, along a line of steps `way` long.
 * `middle` is moved to where that is. Shores and river beds are left out: in any world a bank has
 * a lip, and a steep brook's surface breaks at its bends. */
static float greatest_step(trip *self, const char *layer, spot *middle, spot way) {
    double *x = ECO_TAKE(self->arena, double, TRANSECT);
    double *z = ECO_TAKE(self->arena, double, TRANSECT);
    for (int i = 0; i < TRANSECT; i++) {
        x[i] = middle->x + (i - 800) * way.x;
        z[i] = middle->z + (i - 800) * way.z;
    }
    const float *values = sample(self, layer, eco_batch_points(TRANSECT, x, z));
    const eco_label *kind =
        (eco_label *)sample(self, "water_kind", eco_batch_points(TRANSECT, x, z));
    float most = 0;
    for (int i = 1; i < TRANSECT; i++) {
        if (kind[i] == kind[i - 1] && kind[i] != ECO_WATER_RIVER &&
            fabsf(values[i] - values[i - 1]) > most) {
            most = fabsf(values[i] - values[i - 1]);
            *middle = (spot){x[i], z[i]};
        }
    }
    return most;
}

/* The greatest change in 5 cm, on a cross of 80 m. A slope's change would shrink to a hundredth in
 * 0.5 mm, and a step's would not. */
static void assert_gradual(trip *self, const char *layer, spot middle, float most) {
    for (int down = 0; down < 2; down++) {
        spot at = middle;
        float change = greatest_step(self, layer, &at, (spot){0.05 * !down, 0.05 * down});
        float step = greatest_step(self, layer, &at, (spot){0.0005 * !down, 0.0005 * down});
        if (change > most || step > most / 50) {
            fail_msg("%s changes by %g, and steps by %g, at %.2f,%.2f", layer, change, step, at.x,
                     at.z);
        }
    }
}

/* Twice a layer's greatest change in 5 cm, on lines that are laid with no regard to borders. */
static float usual_limit(trip *self, const char *layer) {
    float most = 0;
    for (int i = 0; i < 256; i++) {
        spot at = {PLACES[0].x + (i & 15) * 1100, PLACES[0].z + (i >> 4) * 1100};
        if (count_regions_at_corners(self, (spot){at.x - 200, at.z - 200}, 400) == 1) {
            most = fmaxf(most, greatest_step(self, layer, &at, (spot){0.05, 0}));
        }
    }
    return 2 * most;
}

static void nothing_steps_at_borders_or_corners(void **state) {
    trip self;
    set_out(&self, "endless", NULL, (size_t)1 << 30);
    /* Ground and water slope by 6 at most. The distance to water is known only at the sites, and
     * can run through its whole range of 256 m in half the way from one to the next. */
    float most[] = {0.3F, usual_limit(&self, "temperature"), usual_limit(&self, "rain"), 0.3F,
                    1.6F};
    for (size_t place = 0; place < ECO_COUNT(PLACES); place++) {
        for (size_t regions = 2; regions <= 3; regions++) {
            spot meetings[MOST_CROSSINGS];
            size_t count = find_meetings(&self, PLACES[place], regions, meetings);
            size_t on_land = 0;
            for (size_t i = 0; i < count; i++) {
                spot at = meetings[i];
                on_land += *sample(&self, "height", eco_batch_points(1, &at.x, &at.z)) > 0;
                for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
                    assert_gradual(&self, LAYERS[layer], at, most[layer]);
                }
            }
            assert_true(regions == 2 ? on_land >= 10 : count >= 1);
        }
    }
    come_home(&self);
}

/* Each river only falls, has water all the way, and ends in the water that it names, at that
 * water's level. */
static void check_rivers(trip *self, eco_area area, size_t least) {
    const eco_shapes *rivers =
        eco_world_shapes(self->world, "rivers", area, self->arena, &self->listener);
    assert_non_null(rivers);
    assert_true(rivers->line_count >= least);
    eco_batch vertices = eco_batch_points(rivers->count, rivers->x, rivers->z);
    const float *depth = sample(self, "water", vertices);
    const float *level = sample(self, "water_level", vertices);
    const eco_label *kind = (const eco_label *)sample(self, "water_kind", vertices);
    const eco_label *ends = rivers->attributes[ECO_RIVER_END];
    for (size_t line = 0; line < rivers->line_count; line++) {
        size_t last = rivers->first[line + 1] - 1;
        for (size_t i = rivers->first[line]; i < last; i++) {
            assert_true(rivers->height[i + 1] <= rivers->height[i]);
            assert_true(depth[i] > 0);
        }
        bool arrives = ends[last] == ECO_ENDS_RIVER ||
                       (ends[last] == ECO_ENDS_SEA && kind[last] == ECO_WATER_SEA) ||
                       (ends[last] == ECO_ENDS_LAKE && kind[last] == ECO_WATER_LAKE);
        if (!arrives || depth[last] <= 0 ||
            (ends[last] != ECO_ENDS_RIVER && fabsf(level[last] - rivers->height[last]) > 1e-3F)) {
            fail_msg("a river with the end %d stops at %.1f,%.1f, in water of kind %d", ends[last],
                     rivers->x[last], rivers->z[last], kind[last]);
        }
    }
}

static void rivers_fall_and_arrive(void **state) {
    trip self;
    set_out(&self, "endless", NULL, (size_t)1 << 30);
    for (size_t place = 0; place < ECO_COUNT(PLACES); place++) {
        check_rivers(&self, PLACES[place], 50);
    }
    come_home(&self);
}

static const char HIGHLANDS[] =
    "worlds:\n"
    "  highlands:\n"
    "    area: [0, 0, 8000, 8000]\n"
    "    regions: {size: 4000, ground: height}\n"
    "    sites: {grid: 128}\n"
    "    stages:\n"
    "      - {name: base, use: noise, out: height,\n"
    "         with: {wavelength: 4000, octaves: 2, gain: 0.2, range: [100, 400]}}\n"
    "      - {name: rivers, use: rivers}\n"
    "      - {name: rain, use: rain, with: {drying: 1000}, sites: {grid: 128, overlap: 0}}\n";

/* No stage here eases the ground into a border, and the rain is made to stop short at borders. */
static void with_no_sea_rivers_end_in_lakes_and_any_stage_is_faded(void **state) {
    write_text("m/data/a.yaml", HIGHLANDS);
    trip self;
    set_out(&self, "highlands", "m", (size_t)1 << 30);
    assert_no_messages(self.listener.report);
    eco_area area = {0, 0, 8000, 8000};
    check_rivers(&self, area, 10);
    spot meetings[MOST_CROSSINGS];
    size_t count = find_meetings(&self, area, 2, meetings);
    assert_true(count >= 10);
    for (size_t i = 0; i < count; i++) {
        /* Neighbours disagree by up to 1200 mm. */
        assert_gradual(&self, "rain", meetings[i], 20);
    }
    come_home(&self);
}

static void shipped_stages_leave_no_seam_by_default(void **state) {
    write_text("m/data/a.yaml", HIGHLANDS);
    write_text("m/data/b.yaml", "patch: {worlds: {highlands: {stages: {\n"
                                "  rain: {sites: {overlap: null}, with: {drying: 10000}},\n"
                                "  carve: {use: carve, after: base}}}}}\n");
    trip self;
    set_out(&self, "highlands", "m", (size_t)1 << 30);
    assert_no_messages(self.listener.report);
    spot meetings[MOST_CROSSINGS];
    size_t count = find_meetings(&self, (eco_area){0, 0, 8000, 8000}, 2, meetings);
    assert_true(count >= 10);
    for (size_t i = 0; i < count; i++) {
        /* Two millimetres a metre: a seam would be ten times that. */
        assert_gradual(&self, "rain", meetings[i], 0.1F);
        eco_batch at = eco_batch_points(1, &meetings[i].x, &meetings[i].z);
        assert_float_equal(*sample(&self, "height@carve", at), *sample(&self, "height@base", at),
                           1);
    }
    come_home(&self);
}

static void a_region_needs_no_neighbour_and_is_made_once_with_no_cache(void **state) {
    trip self;
    set_out(&self, "endless", NULL, (size_t)1 << 30);
    spot inland = {0, 0};
    spot border[MOST_CROSSINGS];
    while (find_meetings(&self, (eco_area){inland.x - 1500, -1500, 3000, 3000}, 2, border) > 0) {
        inland.x += 2000;
    }
    come_home(&self);
    set_out(&self, "endless", NULL, 0);
    eco_grid grid = {{inland.x - 200, inland.z - 200, 400, 400}, 300, 300};
    const char *layers[] = {"height", "color"};
    void *values[] = {ECO_TAKE(self.arena, float, 90000), ECO_TAKE(self.arena, eco_color, 90000)};
    assert_true(eco_world_sample_grid(self.world, &grid, 2, layers, values, &self.listener));
    assert_int_equal(self.erosions, 1);
    come_home(&self);
}

static void scattered_positions_need_only_their_own_regions(void **state) {
    enum { COUNT = 6 };
    static const double x[COUNT] = {1e9, 3000, -5e8, 3010, 1e9 + 40, 7000};
    static const double z[COUNT] = {-1e9, 2000, 12345, 2000, -1e9, 2500};
    trip self;
    set_out(&self, "endless", NULL, (size_t)1 << 30);
    const float *together = sample(&self, "height", eco_batch_points(COUNT, x, z));
    assert_in_range(self.erosions, 3, 8);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(*sample(&self, "height", eco_batch_points(1, x + i, z + i)) == together[i]);
    }
    come_home(&self);
}

static void too_many_regions_are_refused_before_any_is_made(void **state) {
    trip self;
    set_out(&self, "endless", NULL, (size_t)1 << 30);
    eco_grid grid = {{0, 0, 17 * 12288, 16 * 12288}, 64, 64};
    void *values = ECO_TAKE(self.arena, float, 4096);
    assert_false(eco_world_sample_grid(self.world, &grid, 1, LAYERS, &values, &self.listener));
    assert_reported(self.listener.report, "would simulate 272 regions of world \"endless\" or "
                                          "more, and the limit is 256");
    assert_null(eco_world_shapes(self.world, "rivers", grid.area, self.arena, &self.listener));
    double *far = ECO_TAKE(self.arena, double, 300);
    for (int i = 0; i < 300; i++) {
        far[i] = i * 1e5;
    }
    eco_batch batch = eco_batch_points(300, far, far);
    assert_false(eco_world_sample(self.world, &batch, 1, LAYERS, &values, &self.listener));
    assert_reported(self.listener.report, "would simulate 300 regions");
    const double on_an_edge[] = {0, 0};
    const double far_apart[] = {0, 400 * 12288};
    eco_question question = {eco_batch_points(2, on_an_edge, far_apart)};
    assert_false(eco_world_explain(self.world, &question, &self.listener));
    assert_reported(self.listener.report, "would simulate 400 regions");
    assert_int_equal(self.erosions, 0);

    /* What is made before any region stage needs none. */
    const char *early = "land";
    assert_true(eco_world_sample(self.world, &batch, 1, &early, &values, &self.listener));
    come_home(&self);
}

static void mistakes_in_regions_are_located(void **state) {
    static const mistake mistakes[] = {
        {"patch: {worlds: {endless: {regions: {ground: seawrd}}}}",
         "a.yaml:1:46: error: no stage above \"coarse_uplift\" writes a field called \"seawrd\" "
         "(did you mean \"seaward\"?)"},
        {"patch: {worlds: {endless: {size: 5000}}}", "for an endless one, write size: null"},
        {"patch: {worlds: {endless: {stages: {wind: {sites: {overlap: 20000}}}}}}",
         "a.yaml:1:61: error: an overlap is at most the regions' size, 12288 m"},
        {"patch: {worlds: {endless: {stages: {mesh: {use: poisson_sites, after: shape}}}}}",
         "the regions of an endless world are grids, so stage \"mesh\" cannot make a mesh"}};
    for (size_t i = 0; i < ECO_COUNT(mistakes); i++) {
        write_text("m/data/a.yaml", mistakes[i].source);
        trip self;
        set_out(&self, "endless", "m", 0);
        assert_null(self.world);
        assert_reported(self.listener.report, mistakes[i].message);
        assert_int_equal(eco_report_errors(self.listener.report), 1);
        come_home(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_steps_at_borders_or_corners),
        cmocka_unit_test(rivers_fall_and_arrive),
        WORKSHOP_TEST(with_no_sea_rivers_end_in_lakes_and_any_stage_is_faded),
        WORKSHOP_TEST(shipped_stages_leave_no_seam_by_default),
        cmocka_unit_test(a_region_needs_no_neighbour_and_is_made_once_with_no_cache),
        cmocka_unit_test(scattered_positions_need_only_their_own_regions),
        cmocka_unit_test(too_many_regions_are_refused_before_any_is_made),
        WORKSHOP_TEST(mistakes_in_regions_are_located)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
