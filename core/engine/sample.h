#ifndef ECO_ENGINE_SAMPLE_H
#define ECO_ENGINE_SAMPLE_H

#include <ecotone/report.h>
#include <ecotone/space.h>

/* False, with an error, if a caller's grid is empty or beyond the limits. */
bool eco_check_grid(const eco_grid *grid, eco_report *report);

#endif
