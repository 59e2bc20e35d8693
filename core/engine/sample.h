#ifndef ECO_ENGINE_SAMPLE_H
#define ECO_ENGINE_SAMPLE_H

#include "engine/plan.h"
#include <ecotone/space.h>

/* False, with an error, if a caller's positions are beyond the limits or out of order. */
bool eco_check_batch(const eco_batch *batch, eco_report *report);
/* False, with an error, if an area is empty or too far out. */
bool eco_check_asked_area(eco_area area, eco_report *report);
/* Finds layers by name. False, with an error, unless each has points, lines or a value anywhere. */
bool eco_find_chunk_layers(const eco_plan *plan, size_t count, const char *const *names,
                           const eco_version **versions, eco_report *report);

#endif
