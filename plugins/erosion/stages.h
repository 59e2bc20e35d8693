/* Stages that shape the land as water does. */
#ifndef EROSION_STAGES_H
#define EROSION_STAGES_H

#include <ecotone/plugin.h>

extern const eco_stage eco_erosion_stage;
extern const eco_stage eco_basins_stage;
extern const eco_stage eco_gullies_stage;

#endif
