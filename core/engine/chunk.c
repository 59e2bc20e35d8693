/* A chunk's mesh, values, points and lines, in one request. Every vertex of every level lies on one
 * lattice, and is placed by its whole number there: that is why neighbours agree to the bit. */
#include "engine/sample.h"
#include "engine/shapes.h"

#include <math.h>
#include <string.h>

enum { FEWEST_CELLS = 4, MOST_CELLS = 2048, HIGHEST_LEVEL = 24 };

typedef struct builder {
    eco_worker *worker;
    const eco_chunk_request *order;
    eco_arena *arena;
    const eco_version *height; /* NULL if no mesh is wanted */
    const eco_version **layers;
    eco_chunk_data *chunk;
} builder;

eco_chunk_request eco_chunk_defaults(void) {
    return (eco_chunk_request){.cell_size = 1, .cells = 64, .height = "height"};
}

static double pitch_of(const eco_chunk_request *order) {
    return order->cell_size * (double)(1 << order->level);
}

/* Where vertex `index` of the chunks numbered `chunk` lies, along either axis. */
static double position_of(const eco_chunk_request *order, int64_t chunk, int64_t index) {
    return ((double)chunk * (double)order->cells + (double)index) * pitch_of(order);
}

/* The width of a cell of a neighbour, in this chunk's; never less than 1. */
static uint32_t step_of(const eco_chunk_request *order, size_t row, size_t column) {
    int levels = order->neighbours[row][column] - order->level;
    return levels > 0 && (row != 1 || column != 1) ? 1U << levels : 1;
}

static bool check_neighbours(const eco_chunk_request *order, eco_report *report) {
    for (size_t i = 0; i < 9; i++) {
        int level = order->neighbours[i / 3][i % 3];
        if (level < 0 || level > HIGHEST_LEVEL) {
            return eco_error(report, ECO_NOWHERE, "a neighbour's level must be from 0 to %d",
                             HIGHEST_LEVEL);
        }
        if (order->cells % step_of(order, i / 3, i % 3) != 0) {
            return eco_error(report, ECO_NOWHERE,
                             "a chunk of level %d can join one of level %d only if its cells are a "
                             "multiple of %u, and it has %zu: put a level between them",
                             order->level, level, step_of(order, i / 3, i % 3), order->cells);
        }
    }
    return true;
}

static bool check_order(const eco_chunk_request *order, eco_report *report) {
    if (order->cells < FEWEST_CELLS || order->cells > MOST_CELLS) {
        return eco_error(report, ECO_NOWHERE, "a chunk must have from %d to %d cells a side",
                         FEWEST_CELLS, MOST_CELLS);
    }
    if (order->level < 0 || order->level > HIGHEST_LEVEL) {
        return eco_error(report, ECO_NOWHERE, "a chunk's level must be from 0 to %d",
                         HIGHEST_LEVEL);
    }
    if (!(order->cell_size >= 1e-3)) {
        return eco_error(report, ECO_NOWHERE, "a chunk's cell_size must be at least 0.001 m");
    }
    return check_neighbours(order, report);
}

/* It ends where the next begins: a difference of two such doubles is exact. */
static eco_area area_of(const eco_chunk_request *order) {
    double x = position_of(order, order->column, 0);
    double z = position_of(order, order->row, 0);
    return (eco_area){x, z, position_of(order, order->column, (int64_t)order->cells) - x,
                      position_of(order, order->row, (int64_t)order->cells) - z};
}

static bool find_layers(builder *self) {
    eco_worker *worker = self->worker;
    const eco_chunk_request *order = self->order;
    const eco_plan *plan = worker->request->plan;
    bool sound = eco_find_chunk_layers(plan, order->layer_count, order->layers, self->layers,
                                       worker->report) &&
                 eco_find_chunk_layers(plan, order->height != NULL, &order->height, &self->height,
                                       worker->report);
    if (sound && self->height && self->height->layer.type != ECO_FIELD) {
        sound = eco_error(worker->report, ECO_NOWHERE,
                          "a mesh needs a field for its height, and \"%s\" is a layer of type %s",
                          order->height, eco_layer_type_name(self->height->layer.type));
    }
    return sound || eco_worker_fail(worker);
}

/* The vertices, and one more on every side. */
static const double *axis_of(const builder *self, int64_t chunk) {
    size_t count = self->order->cells + 3;
    double *positions = ECO_TAKE(self->worker->scratch, double, count);
    for (size_t i = 0; positions && i < count; i++) {
        positions[i] = position_of(self->order, chunk, (int64_t)i - 1);
    }
    return positions;
}

static const void *drop_margin(const builder *self, const char *values, size_t size) {
    size_t side = self->order->cells + 1;
    char *inner = eco_arena_take(self->arena, side * side, size);
    for (size_t row = 0; inner && row < side; row++) {
        memcpy(inner + row * side * size, values + ((row + 1) * (side + 2) + 1) * size,
               side * size);
    }
    return inner;
}

/* Only the normals need the margin, but in one pass the layers share the stages that they have in
 * common. */
static bool sample_vertices(builder *self, const void **results) {
    eco_worker *worker = self->worker;
    const eco_chunk_request *order = self->order;
    size_t side = order->cells + 3;
    eco_batch batch =
        eco_batch_grid(side, axis_of(self, order->column), side, axis_of(self, order->row));
    const eco_version **versions =
        ECO_TAKE(worker->scratch, const eco_version *, order->layer_count + 1);
    void **values = ECO_TAKE(worker->scratch, void *, order->layer_count + 1);
    eco_demand demand = {0, versions, values, ECO_TOP_RANK, "layers"};
    for (size_t i = 0; versions && values && i <= order->layer_count; i++) {
        const eco_version *version = i < order->layer_count ? self->layers[i] : self->height;
        if (version && !eco_has_shapes(version->layer.type)) {
            versions[demand.count] = version;
            values[demand.count++] =
                eco_arena_take(worker->scratch, batch.count, eco_value_size(version->layer.type));
        }
    }
    if (!versions || !values || eco_arena_failed(worker->scratch)) {
        return eco_worker_starved(worker);
    }
    if (!eco_evaluate(worker, &demand, &batch, NULL)) {
        return false;
    }
    for (size_t i = 0; i < order->layer_count; i++) {
        size_t size = eco_value_size(self->layers[i]->layer.type);
        results[i] = size > 0 ? drop_margin(self, *values++, size) : NULL;
    }
    double width = (double)order->cells * pitch_of(order);
    eco_chunk whole = {{{0, 0, width, width}, order->cells, order->cells},
                       .columns = order->cells,
                       .rows = order->cells};
    if (self->height) {
        eco_terrain_mesh(&whole, *values, side, &self->chunk->mesh, self->arena);
    }
    return !eco_arena_failed(self->arena) || eco_worker_starved(worker);
}

/* The step of the coarsest chunk that touches a vertex. */
static uint32_t step_at(const eco_chunk_request *order, size_t column, size_t row) {
    uint32_t widest = 1;
    for (size_t j = row > 0; j <= 1U + (row == order->cells); j++) {
        for (size_t i = column > 0; i <= 1U + (column == order->cells); i++) {
            widest = step_of(order, j, i) > widest ? step_of(order, j, i) : widest;
        }
    }
    return widest;
}

/* Lists the vertices that are shared with a coarser chunk, and for each the four positions that
 * that chunk takes its normal from. */
static size_t list_shared(const eco_chunk_request *order, size_t *vertices, double *x, double *z) {
    static const int64_t sides[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    size_t cells = order->cells;
    size_t count = 0;
    for (size_t row = 0; row <= cells; row++) {
        for (size_t column = 0; column <= cells; column += row % cells == 0 ? 1 : cells) {
            uint32_t step = step_at(order, column, row);
            if (step == 1 || column % step != 0 || row % step != 0) {
                continue;
            }
            for (size_t i = 0; i < 4; i++) {
                *x++ = position_of(order, order->column, (int64_t)column + sides[i][0] * step);
                *z++ = position_of(order, order->row, (int64_t)row + sides[i][1] * step);
            }
            vertices[count++] = row * (cells + 1) + column;
        }
    }
    return count;
}

static bool join_neighbours(builder *self) {
    eco_worker *worker = self->worker;
    const eco_chunk_request *order = self->order;
    size_t most = 4 * order->cells;
    size_t *vertices = ECO_TAKE(worker->scratch, size_t, most);
    double *x = ECO_TAKE(worker->scratch, double, 4 * most);
    double *z = ECO_TAKE(worker->scratch, double, 4 * most);
    float *heights = ECO_TAKE(worker->scratch, float, 4 * most);
    if (!vertices || !x || !z || !heights) {
        return eco_worker_starved(worker);
    }
    size_t count = list_shared(order, vertices, x, z);
    eco_batch batch = eco_batch_points(4 * count, x, z);
    eco_demand demand = {1, &self->height, (void *[]){heights}, ECO_TOP_RANK};
    if (count == 0 || !eco_evaluate(worker, &demand, &batch, NULL)) {
        return !worker->request->failed;
    }
    eco_triangles *mesh = &self->chunk->mesh;
    size_t side = order->cells + 1;
    /* Rounded as eco_terrain_mesh rounds it. */
    double cell = (double)order->cells * pitch_of(order) / (double)order->cells;
    for (size_t i = 0; i < count; i++, heights += 4) {
        double scale = 0.5 / (cell * step_at(order, vertices[i] % side, vertices[i] / side));
        mesh->normals[vertices[i]] = eco_direction(((double)heights[0] - heights[1]) * scale, 1,
                                                   ((double)heights[2] - heights[3]) * scale);
    }
    eco_edge_steps steps = {step_of(order, 0, 1), step_of(order, 1, 2), step_of(order, 2, 1),
                            step_of(order, 1, 0)};
    eco_terrain_stitch(mesh, (uint32_t)order->cells, &steps);
    return true;
}

static bool stand_on_mesh(const builder *self, const eco_shapes *points) {
    eco_arena *scratch = self->worker->scratch;
    const eco_area *area = &self->chunk->area;
    eco_vector *feet = ECO_TAKE(scratch, eco_vector, points->count);
    for (size_t i = 0; feet && i < points->count; i++) {
        feet[i] = (eco_vector){(float)(points->x[i] - area->x), points->height[i],
                               (float)(points->z[i] - area->z)};
    }
    const eco_drape *drape = feet ? eco_drape_create(feet, points->count, scratch) : NULL;
    if (!drape) {
        return eco_worker_starved(self->worker);
    }
    eco_drape_over(drape, &self->chunk->mesh);
    for (size_t i = 0; i < points->count; i++) {
        points->height[i] = feet[i].y;
    }
    return true;
}

static bool find_shapes(builder *self, const eco_shapes **results) {
    for (size_t i = 0; i < self->order->layer_count; i++) {
        const eco_layer *layer = &self->layers[i]->layer;
        if (!eco_has_shapes(layer->type)) {
            continue;
        }
        eco_shape_query query = {self->layers[i], self->chunk->area, false,
                                 ECO_TOP_RANK,    layer->name,       self->arena};
        results[i] = eco_find_shapes(self->worker, &query);
        bool stands = self->order->stand_points && self->height && layer->type == ECO_POINTS;
        if (!results[i] || (stands && results[i]->count > 0 && !stand_on_mesh(self, results[i]))) {
            return false;
        }
    }
    return true;
}

static bool build(builder *self) {
    size_t count = self->order->layer_count;
    const void **values = ECO_TAKE(self->arena, const void *, count);
    const eco_shapes **shapes = ECO_CLEAR(self->arena, const eco_shapes *, count);
    self->chunk = ECO_TAKE(self->arena, eco_chunk_data, 1);
    self->layers = ECO_TAKE(self->worker->scratch, const eco_version *, count);
    if (!values || !shapes || !self->chunk || !self->layers) {
        return eco_worker_starved(self->worker);
    }
    *self->chunk = (eco_chunk_data){area_of(self->order), .values = values, .shapes = shapes};
    return find_layers(self) && sample_vertices(self, values) &&
           (!self->height || join_neighbours(self)) && find_shapes(self, shapes);
}

const eco_chunk_data *eco_world_chunk(eco_world *world, const eco_chunk_request *chunk,
                                      eco_arena *arena, const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    if (!check_order(chunk, listener->report) ||
        !eco_check_asked_area(area_of(chunk), listener->report)) {
        return NULL;
    }
    eco_request request;
    builder self = {.order = chunk, .arena = arena};
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        self.worker = request.worker;
        build(&self);
    }
    return eco_request_end(&request) ? self.chunk : NULL;
}
