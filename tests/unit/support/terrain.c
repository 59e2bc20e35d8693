#include "terrain.h"

#include "testing.h"

#include <ecotone/hash.h>
#include <stdio.h>
#include <stdlib.h>

eco_graph test_grid(eco_arena *arena, size_t columns, size_t rows, double width, double depth) {
    eco_grid grid = {{0, 0, width, depth}, columns, rows};
    return eco_graph_of_grid(grid, ECO_TAKE(arena, uint8_t, columns * rows));
}

eco_graph test_mesh(eco_arena *arena, size_t side, double spacing) {
    static const int steps[6][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}};
    double size = (double)side * spacing;
    eco_graph lattice = test_grid(arena, side, side, size, size);
    size_t count = lattice.count;
    double *x = ECO_TAKE(arena, double, count);
    double *z = ECO_TAKE(arena, double, count);
    float *areas = ECO_TAKE(arena, float, count);
    uint32_t *first = ECO_CLEAR(arena, uint32_t, count + 1);
    uint32_t *neighbours = ECO_TAKE(arena, uint32_t, 6 * count);
    float *lengths = ECO_TAKE(arena, float, 6 * count);
    for (size_t site = 0; site < count; site++) {
        x[site] =
            eco_site_x(&lattice, site) + spacing * (eco_hash_unit(eco_hash(1, site)) - 0.5) / 2;
        z[site] =
            eco_site_z(&lattice, site) + spacing * (eco_hash_unit(eco_hash(2, site)) - 0.5) / 2;
        areas[site] = (float)(spacing * spacing * (0.5 + eco_hash_unit(eco_hash(3, site))));
    }
    uint32_t links = 0;
    for (size_t site = 0; site < count; site++) {
        for (size_t k = 0; k < 6; k++) {
            size_t column = site % side + (size_t)steps[k][0];
            size_t row = site / side + (size_t)steps[k][1];
            if (column < side && row < side) {
                size_t other = row * side + column;
                neighbours[links] = (uint32_t)other;
                lengths[links++] = (float)hypot(x[other] - x[site], z[other] - z[site]);
            }
        }
        first[site + 1] = links;
    }
    return (eco_graph){count,      lattice.flags, {lattice.grid.area, 0, 0}, x, z, areas, first,
                       neighbours, lengths};
}

float test_hills(uint64_t stream, double wavelength, double x, double z) {
    double sum = 0;
    for (uint64_t wave = 0; wave < 12; wave++) {
        double angle = 7 * eco_hash_unit(eco_hash(stream, wave));
        double frequency = 2 + floor((double)(wave * wave) / 3);
        double phase = 7 * eco_hash_unit(eco_hash(stream + 1, wave));
        sum +=
            sin(3 * frequency * (x * cos(angle) + z * sin(angle)) / wavelength + phase) / frequency;
    }
    return (float)sum;
}

float *test_colorado(eco_arena *arena) {
    enum { CELLS = 144 * 144 };
    const char *folder = public_data();
    FILE *file = fopen(eco_arena_format(arena, "%s/terrain/srtm_colorado_a.asc", folder), "r");
    assert_non_null(file);
    float *height = ECO_TAKE(arena, float, CELLS);
    size_t count = 0;
    bool after_key = false;
    char word[64];
    while (count < CELLS && fscanf(file, "%63s", word) == 1) {
        char *end = NULL;
        height[count] = strtof(word, &end);
        count += end != word && !after_key;
        after_key = end == word;
    }
    fclose(file);
    assert_int_equal(count, CELLS);
    return height;
}
