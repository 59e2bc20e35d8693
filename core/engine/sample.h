#ifndef ECO_ENGINE_SAMPLE_H
#define ECO_ENGINE_SAMPLE_H

#include <ecotone/report.h>
#include <ecotone/space.h>

/* False, with an error, if a caller's positions are beyond the limits or out of order. */
bool eco_check_batch(const eco_batch *batch, eco_report *report);

#endif
