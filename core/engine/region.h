/* The stages that run once for a whole region: those that make its sites, and those that run on
 * them. */
#ifndef ECO_ENGINE_REGION_H
#define ECO_ENGINE_REGION_H

#include "engine/shapes.h"

/* One output. Which parts are set depends on its type. */
typedef struct eco_product {
    void *values;
    eco_grid grid;         /* of values that lie on one */
    const eco_tilt *tilts; /* of a field on a mesh that is read smoothly */
    eco_shape_set set;
    eco_surface surface;
    eco_sites sites;
    eco_graph graph; /* of sites that a region stage runs on */
} eco_product;

/* A node's products, by slot. It is simulated unless they are cached; they are valid until the
 * request ends. NULL if that fails. In an endless world they are those of the worker's home, and
 * last as long as that does. */
const eco_product *eco_region_of(eco_worker *worker, const eco_node *node);
/* The pinned entry whose value is a node's products in one region of an endless world. */
eco_entry *eco_region_entry(eco_worker *worker, const eco_node *node, eco_region_id region);

/* Reads a region stage's values at a frame's positions. */
bool eco_read_region(eco_frame *frame, const eco_version *version, void *values);
/* The part of that which reads one product on a grid. */
void eco_read_product(const eco_frame *frame, const eco_version *version,
                      const eco_product *product, void *values);
/* The points or lines of one region. */
const eco_shapes *eco_find_in_products(eco_worker *worker, const eco_shape_query *query,
                                       const eco_product *products);

/* The bytes in which one region of an endless world can be simulated while the results of those
 * around it stay. 0 for other worlds. */
size_t eco_room_for_regions(const eco_plan *plan);

#endif
