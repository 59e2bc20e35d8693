#include "tiles.h"

ECO_PLUGIN("tiles", .stages = ECO_STAGES(&eco_tiled_stage, &eco_xyz_stage));
