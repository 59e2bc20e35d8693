#ifndef CLIMATE_H
#define CLIMATE_H

#include <ecotone/plugin.h>

extern const eco_stage eco_snow_stage;
extern const eco_stage eco_exposure_stage;
extern const eco_stage eco_temperature_stage;
extern const eco_stage eco_altitude_stage;
extern const eco_stage eco_rain_stage;

#endif
