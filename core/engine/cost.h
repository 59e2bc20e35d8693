/* Refuses what would take too much time or memory, before it starts. */
#ifndef ECO_ENGINE_COST_H
#define ECO_ENGINE_COST_H

#include "engine/setup.h"

/* Fills in the cost of a prepared step, and fails the step if that is past a limit. */
void eco_reckon_cost(eco_wiring *wiring);
/* False, with an error, if this machine cannot hold a simulated step and those above it, with
 * `scale` times their usual sites. */
bool eco_check_region_memory(const eco_plan *plan, const eco_node *node, double scale,
                             eco_report *report);

#endif
