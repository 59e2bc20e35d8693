#include "climate.h"

ECO_PLUGIN("climate",
           .stages = ECO_STAGES(&eco_snow_stage, &eco_exposure_stage, &eco_altitude_stage,
                                &eco_temperature_stage, &eco_rain_stage));
