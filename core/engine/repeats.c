/* Points and lines in a world that wraps. */
#include "engine/shapes.h"

#include <math.h>

enum { MOST_COPIES = 1 << 16 };

static const eco_shapes *find_in_copy(eco_worker *worker, eco_shape_query query, double east,
                                      double south) {
    query.may_borrow &= east == 0 && south == 0;
    query.area.x -= east;
    query.area.z -= south;
    const eco_shapes *found = eco_find_once(worker, &query);
    for (size_t i = 0; found && !query.may_borrow && i < found->count; i++) {
        found->x[i] += east;
        found->z[i] += south;
    }
    return found;
}

static const eco_shapes *refuse(eco_worker *worker, const eco_shape_query *query) {
    eco_error(worker->report, ECO_NOWHERE,
              "the area holds too many copies of the world's \"%s\": ask for less at a time",
              query->version->layer.name);
    eco_worker_fail(worker);
    return NULL;
}

const eco_shapes *eco_find_repeated(eco_worker *worker, const eco_shape_query *query) {
    const eco_area *world = &worker->request->plan->extent.area;
    const eco_area *area = &query->area;
    double west = floor(area->x / world->width);
    double north = floor(area->z / world->depth);
    double columns = fmax(ceil((area->x + area->width) / world->width) - west, 1);
    double rows = fmax(ceil((area->z + area->depth) / world->depth) - north, 1);
    if (columns * rows > MOST_COPIES) {
        return refuse(worker, query);
    }
    const eco_shapes **parts = ECO_TAKE(query->arena, const eco_shapes *, (size_t)(columns * rows));
    if (!parts) {
        eco_worker_starved(worker);
        return NULL;
    }
    size_t count = 0;
    size_t vertices = 0;
    for (size_t row = 0; row < (size_t)rows; row++) {
        for (size_t column = 0; column < (size_t)columns; column++, count++) {
            parts[count] = find_in_copy(worker, *query, (west + (double)column) * world->width,
                                        (north + (double)row) * world->depth);
            if (!parts[count]) {
                return NULL;
            }
            vertices += parts[count]->count;
            if (vertices > ECO_MAX_VERTICES) {
                return refuse(worker, query);
            }
        }
    }
    return eco_join_shapes(worker, query, parts, count);
}
