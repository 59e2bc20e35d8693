/* The steps of eco_world_export, which a bake takes for each tile. */
#ifndef ECO_ENGINE_EXPORT_H
#define ECO_ENGINE_EXPORT_H

#include "engine/output.h"
#include "engine/request.h"

/* It must not move, since the exports' states may point to its order. */
typedef struct eco_planned_export {
    eco_world *world;
    eco_arena *arena;
    eco_order order;
    eco_plan plan;
} eco_planned_export;

/* Checks a request and prepares its formats. Release the result even if that fails. */
bool eco_export_plan(eco_planned_export *planned, eco_world *world, const eco_export *request,
                     eco_tiling tiling, eco_report *report);
/* Closes `output`, which may be the NULL of a failure. */
bool eco_export_write(const eco_planned_export *planned, eco_output *output,
                      const eco_listener *listener);
void eco_export_release(eco_planned_export *planned);

#endif
