#include "meshing.h"
#include "testing.h"

#include <ecotone/hydrology.h>

static double distance(place a, place b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

static place vertex_of(const eco_cells *cells, uint32_t site, uint32_t k) {
    uint32_t index = cells->first[site] + k % (cells->first[site + 1] - cells->first[site]);
    return (place){cells->x[index], cells->z[index]};
}

static bool has_side(const eco_cells *cells, uint32_t site, place from, place to) {
    for (uint32_t k = 0; k < cells->first[site + 1] - cells->first[site]; k++) {
        if (distance(vertex_of(cells, site, k), from) == 0 &&
            distance(vertex_of(cells, site, k + 1), to) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_on_edge(eco_area bounds, place at) {
    return at.x == bounds.x || at.x == bounds.x + bounds.width || at.z == bounds.z ||
           at.z == bounds.z + bounds.depth;
}

/* No site is nearer to a vertex than the cell's own, and each side is its neighbour's too. Returns
 * the cell's area. */
static double check_cell(const eco_graph *graph, eco_positions sites, const eco_cells *cells,
                         uint32_t site, double slack) {
    eco_area bounds = graph->grid.area;
    uint32_t count = cells->first[site + 1] - cells->first[site];
    bool outlet = count == 0;
    double area = 0;
    for (uint32_t k = 0; k < count; k++) {
        place first = vertex_of(cells, site, 0);
        place a = vertex_of(cells, site, k);
        place b = vertex_of(cells, site, k + 1);
        assert_true(eco_area_holds(eco_area_grown(bounds, slack), a.x, a.z));
        double own = distance(a, place_of(sites, site));
        bool nearest = true;
        for (size_t other = 0; other < sites.count; other++) {
            nearest &= own <= distance(a, place_of(sites, other)) + slack;
        }
        assert_true(nearest);
        uint32_t across = cells->across[cells->first[site] + k];
        assert_true(across == ECO_MESH_NONE ? is_on_edge(bounds, a) && is_on_edge(bounds, b)
                                            : has_side(cells, across, b, a) ||
                                                  cells->first[across] == cells->first[across + 1]);
        outlet |= is_on_edge(bounds, a);
        area += ((a.z - first.z) * (b.x - first.x) - (a.x - first.x) * (b.z - first.z)) / 2;
    }
    assert_true(fabs(graph->areas[site] - area) <= 1e-6 * area + 100 * slack);
    assert_true(count == 0 || graph->flags[site] == (outlet ? ECO_SITE_OUTLET : 0));
    assert_true(eco_area_holds(bounds, sites.x[site], sites.z[site]) || graph->flags[site]);
    return area;
}

static void check_neighbours(const eco_graph *graph, const eco_mesh *mesh) {
    size_t links =
        mesh->face_count ? 3 * mesh->face_count + mesh->hull_count : 2 * (mesh->hull_count - 1);
    assert_int_equal(graph->first[graph->count], links);
    for (uint32_t site = 0; site < graph->count; site++) {
        for (uint32_t k = graph->first[site]; k < graph->first[site + 1]; k++) {
            uint32_t other = graph->neighbours[k];
            size_t returns = 0;
            for (uint32_t back = graph->first[other]; back < graph->first[other + 1]; back++) {
                returns += graph->neighbours[back] == site;
            }
            assert_int_equal(returns, 1);
            double length = distance(place_of(mesh->sites, site), place_of(mesh->sites, other));
            assert_true(fabs(graph->lengths[k] - length) <= 1e-6 * length);
        }
    }
}

static eco_graph graph_of(mesh_arenas *arenas, const eco_mesh *mesh, eco_area bounds) {
    eco_graph graph;
    assert_int_equal(eco_graph_of_mesh(mesh, bounds, &graph, arenas->arena, arenas->scratch, NULL),
                     0);
    return graph;
}

static void check_tiling(mesh_arenas *arenas, eco_positions sites, eco_area bounds, double slack) {
    eco_mesh mesh = triangulated(arenas, sites);
    eco_graph graph = graph_of(arenas, &mesh, bounds);
    eco_cells cells;
    assert_int_equal(eco_voronoi(&mesh, bounds, &cells, arenas->arena, arenas->scratch), 0);
    double total = 0;
    for (uint32_t site = 0; site < sites.count; site++) {
        total += check_cell(&graph, sites, &cells, site, slack);
    }
    assert_true(fabs(total - bounds.width * bounds.depth) <= 100 * slack);
    check_neighbours(&graph, &mesh);
}

static void cells_tile_the_bounds(void **state) {
    /* Round all sites; through them; along cells' sides; through the rings' centre; far away. */
    const eco_area bounds[] = {{-1, -1, 66, 66},  {0, 0, 64, 64},   {20, 9, 25, 31},
                               {4, 12, 32, 40},   {32, 32, 16, 16}, {30, 30, 0.5, 9},
                               {-300, 90, 20, 20}};
    const size_t counts[] = {1, 2, 3, 4, 7, 30, 200};
    for (size_t i = 0; i < PATTERN_COUNT * ECO_COUNT(bounds) * ECO_COUNT(counts); i++) {
        for (uint64_t seed = 3 * i; seed < 3 * i + 3; seed++) {
            double offset = (seed + i) % 4 == 0 ? 1e9 : 0;
            eco_area area = bounds[i / PATTERN_COUNT % ECO_COUNT(bounds)];
            area.x += offset;
            area.z += offset;
            size_t count = counts[i / PATTERN_COUNT / ECO_COUNT(bounds)];
            check_tiling(*state,
                         make_pattern(*state, (pattern)(i % PATTERN_COUNT), count, seed, offset),
                         area, offset > 0 ? 1e-5 : 1e-10);
        }
    }
}

static void relaxing_moves_points_to_centroids(void **state) {
    mesh_arenas *arenas = *state;
    /* The cells are the halves of the square on either side of its diagonal. The rest are empty. */
    double x[] = {1, 5, 1, 100};
    double z[] = {5, 1, 5, 100};
    assert_int_equal(
        eco_relax((eco_positions){4, x, z}, (eco_area){0, 0, 6, 6}, 1, arenas->scratch, NULL), 0);
    assert_memory_equal(x, ((double[]){2, 4, 1, 100}), sizeof x);
    assert_memory_equal(z, ((double[]){4, 2, 5, 100}), sizeof z);
}

static double spread_of_areas(mesh_arenas *arenas, eco_positions points, eco_area bounds) {
    eco_mesh mesh = triangulated(arenas, points);
    eco_graph graph = graph_of(arenas, &mesh, bounds);
    double sum = 0;
    for (size_t site = 0; site < graph.count; site++) {
        double excess = graph.areas[site] / eco_graph_mean_area(&graph) - 1;
        sum += excess * excess;
    }
    return sqrt(sum / (double)graph.count);
}

/* The areas of random cells are known to deviate by 0.53 of their mean. */
static void relaxing_evens_out_cells(void **state) {
    mesh_arenas *arenas = *state;
    eco_area bounds = {0, 0, 64, 64};
    eco_positions points = make_pattern(arenas, SCATTERED, 20000, 1, 0);
    assert_true(fabs(spread_of_areas(arenas, points, bounds) - 0.53) < 0.02);
    assert_int_equal(eco_relax(points, bounds, 2, arenas->scratch, NULL), 0);
    assert_true(spread_of_areas(arenas, points, bounds) < 0.35);
}

static void water_drains_over_a_mesh_to_its_edge(void **state) {
    mesh_arenas *arenas = *state;
    enum { COUNT = 500 };
    eco_mesh mesh = triangulated(arenas, make_pattern(arenas, SCATTERED, COUNT, 1, 0));
    eco_graph graph = graph_of(arenas, &mesh, (eco_area){0, 0, 64, 64});
    float height[COUNT];
    float flow[COUNT];
    for (size_t site = 0; site < COUNT; site++) {
        height[site] = (float)random_between(5, site, 1, 9);
    }
    assert_true(eco_drain(&graph, &(eco_routing){.height = height}, &(eco_drainage){.flow = flow},
                          arenas->scratch, NULL));
    double drained = 0;
    for (size_t site = 0; site < COUNT; site++) {
        drained += graph.flags[site] ? flow[site] : 0;
    }
    assert_true(fabs(drained - 64 * 64) < 0.01);
}

static void takes_no_sites_but_needs_bounds(void **state) {
    mesh_arenas *arenas = *state;
    eco_mesh mesh = triangulated(arenas, (eco_positions){0});
    assert_int_equal(graph_of(arenas, &mesh, (eco_area){0, 0, 1, 1}).count, 0);
    assert_int_equal(eco_relax(mesh.sites, (eco_area){0, 0, 1, 1}, 1, arenas->scratch, NULL), 0);
    eco_cells cells;
    assert_int_equal(
        eco_voronoi(&mesh, (eco_area){0, 0, -1, 1}, &cells, arenas->arena, arenas->scratch),
        ECO_MESH_BAD_AREA);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_tile_the_bounds),
        cmocka_unit_test(relaxing_moves_points_to_centroids),
        cmocka_unit_test(relaxing_evens_out_cells),
        cmocka_unit_test(water_drains_over_a_mesh_to_its_edge),
        cmocka_unit_test(takes_no_sites_but_needs_bounds),
    };
    return cmocka_run_group_tests(tests, open_mesh_arenas, close_mesh_arenas);
}
