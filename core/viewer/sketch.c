/* Draws the layers that have no value at a position: points, lines and meshes. */
#include "server.h"

#include <ecotone/color.h>
#include <ecotone/mesh.h>
#include <math.h>

/* In pixels. */
static const double DOT_RADIUS = 2.5;
static const double LINE_RADIUS = 0.8;
static const double EDGE_RADIUS = 0.5;
/* A mesh's edges pale as they get shorter than this, so that the ground shows through. */
static const double CROWDED = 12;

static const eco_rgb INK = {32, 28, 48};
static const eco_rgb PAPER = {247, 245, 240};

typedef struct sheet {
    const eco_grid *grid;
    double pixel_width;
    double pixel_depth;
    float *cover; /* by pixel: how much of it is ink */
} sheet;

typedef struct spot {
    double column; /* whole at the centre of a pixel */
    double row;
} spot;

static spot spot_of(const sheet *on, const double *x, const double *z, size_t index) {
    return (spot){(x[index] - on->grid->area.x) / on->pixel_width - 0.5,
                  (z[index] - on->grid->area.z) / on->pixel_depth - 0.5};
}

static size_t pixel_within(double position, size_t count) {
    return position <= 0 ? 0 : position >= (double)count ? count : (size_t)position;
}

static void stroke(const sheet *on, spot from, spot to, double radius, double strength) {
    size_t columns = on->grid->columns;
    size_t west = pixel_within(fmin(from.column, to.column) - radius, columns);
    size_t east = pixel_within(fmax(from.column, to.column) + radius + 2, columns);
    size_t north = pixel_within(fmin(from.row, to.row) - radius, on->grid->rows);
    size_t south = pixel_within(fmax(from.row, to.row) + radius + 2, on->grid->rows);
    for (size_t row = north; west < east && row < south; row++) {
        for (size_t column = west; column < east; column++) {
            double distance = sqrt(eco_squared_distance_to_segment(
                (double)column - from.column, (double)row - from.row, to.column - from.column,
                to.row - from.row));
            float ink = (float)strength * eco_clamp((float)(radius + 0.5 - distance), 0, 1);
            float *cover = &on->cover[row * columns + column];
            *cover = eco_max(*cover, ink);
        }
    }
}

static void draw_mesh(void *context, const eco_surface *mesh) {
    const sheet *on = context;
    for (uint32_t edge = 0; edge < 3 * mesh->face_count; edge++) {
        if (edge < mesh->twins[edge]) {
            spot from = spot_of(on, mesh->x, mesh->z, mesh->corners[edge]);
            spot to = spot_of(on, mesh->x, mesh->z, mesh->corners[eco_next_edge(edge)]);
            double length = fabs(to.column - from.column) + fabs(to.row - from.row);
            stroke(on, from, to, EDGE_RADIUS, 0.7 * fmin(length / CROWDED, 1));
        }
    }
}

static bool draw_shapes(eco_exchange *exchange, const char *name, const sheet *on) {
    double reach = (DOT_RADIUS + 1) * fmax(on->pixel_width, on->pixel_depth);
    const eco_shapes *shapes =
        eco_world_shapes(exchange->world, name, eco_area_grown(on->grid->area, reach),
                         exchange->arena, &exchange->listener);
    if (!shapes) {
        return false;
    }
    for (size_t i = 0; shapes->line_count == 0 && i < shapes->count; i++) {
        spot at = spot_of(on, shapes->x, shapes->z, i);
        stroke(on, at, at, DOT_RADIUS, 1);
    }
    for (size_t line = 0; line < shapes->line_count; line++) {
        for (size_t i = shapes->first[line]; i + 1 < shapes->first[line + 1]; i++) {
            stroke(on, spot_of(on, shapes->x, shapes->z, i),
                   spot_of(on, shapes->x, shapes->z, i + 1), LINE_RADIUS, 1);
        }
    }
    return true;
}

bool eco_sketch(eco_exchange *exchange, const char *name, const eco_grid *grid,
                eco_color *picture) {
    size_t count = grid->columns * grid->rows;
    sheet on = {grid, grid->area.width / (double)grid->columns,
                grid->area.depth / (double)grid->rows, ECO_CLEAR(exchange->arena, float, count)};
    if (!on.cover) {
        return eco_out_of_memory(exchange->report);
    }
    bool drawn = eco_world_layer(exchange->world, name, exchange->report)->type == ECO_MESH
                     ? eco_world_surface(exchange->world, name, draw_mesh, &on, &exchange->listener)
                     : draw_shapes(exchange, name, &on);
    for (size_t i = 0; drawn && i < count; i++) {
        float kept = 0.6F * (float)picture[i].alpha / UINT8_MAX;
        eco_rgb ground = eco_rgb_mix(PAPER, eco_rgb_load(&picture[i]), kept);
        eco_rgb_store(&picture[i], eco_rgb_mix(ground, INK, on.cover[i]));
    }
    return drawn;
}
