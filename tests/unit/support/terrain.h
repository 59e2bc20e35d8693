/* Graphs and ground for the tests of hydrology. Everything lies in the arena. */
#ifndef TERRAIN_H
#define TERRAIN_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>

/* A grid whose border cells are outlets. */
eco_graph test_grid(eco_arena *arena, size_t columns, size_t rows, double width, double depth);
/* A shaken lattice of triangles with sites about `spacing` apart, whose border sites are outlets.
 */
eco_graph test_mesh(eco_arena *arena, size_t side, double spacing);
/* Rolling hills from about -1 to 1, a few of which fit into `wavelength`. */
float test_hills(uint64_t stream, double wavelength, double x, double z);

/* The 144 x 144 heights of terrain/srtm_colorado_a.asc. Skips the test without ECOTONE_TEST_DATA.
 */
float *test_colorado(eco_arena *arena);

#endif
