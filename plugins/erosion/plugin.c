#include "stages.h"

ECO_PLUGIN("erosion",
           .stages = ECO_STAGES(&eco_erosion_stage, &eco_basins_stage, &eco_gullies_stage));
