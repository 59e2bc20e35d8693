/* Going upstream on many threads. */
#ifndef ECO_HYDROLOGY_UPSTREAM_H
#define ECO_HYDROLOGY_UPSTREAM_H

#include <ecotone/hydrology.h>

/* How a drainage's `order` divides. First comes a part for each band of sites, which takes no water
 * from any other; then the streams that join them; then the outlets. */
typedef struct eco_order_parts {
    size_t band_count;
    size_t *starts; /* of each band's part, and then of the streams */
    size_t first_outlet;
    size_t count;
} eco_order_parts;

/* Room for the parts of any order of the graph's sites. Out of memory, `starts` is NULL. */
eco_order_parts eco_take_order_parts(const eco_graph *graph, eco_arena *arena);
/* eco_drain, for a drainage with an `order`. */
bool eco_drain_in_parts(const eco_graph *graph, const eco_routing *routing,
                        const eco_drainage *drainage, eco_order_parts *parts, eco_arena *scratch,
                        const eco_parallel *parallel);

/* Visits the sites at the ranks from before `end` back to `first`. */
typedef void eco_upstream_task(const void *context, size_t first, size_t end);

/* Has every site visited after its receiver. */
void eco_go_upstream(const eco_order_parts *parts, const eco_parallel *parallel,
                     eco_upstream_task *task, const void *context);

#endif
