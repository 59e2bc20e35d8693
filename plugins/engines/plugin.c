#include "engines.h"

const eco_port eco_bundle_inputs[] = {
    {"height", ECO_FIELD, "Metres", ECO_ON_DEMAND},
    {"water", ECO_FIELD, "Its depth", ECO_IF_ANY},
    {"water_level", ECO_FIELD, "Without it, height plus depth", ECO_IF_ANY},
    {"color", ECO_COLORS, "The ground; without it, `tint`", ECO_IF_ANY},
    {"rivers", ECO_LINES, "With a `width`", ECO_OPTIONAL},
    {"lakes", ECO_LINES, "Their shores", ECO_OPTIONAL},
    {0}};

const eco_param eco_bundle_params[] = {
    ECO_SIZE_PARAM("Samples along the longer side"),
    {"weights", ECO_TEXT, "The layer of labels that gets weight maps, in place of `biome`"},
    {"blend", ECO_NUMBER, "Weights are cross-faded this far each side of a border; 0 for none",
     "12", "[0, 1e6]", "m"},
    ECO_GROUND_PARAM,
    ECO_TINT_PARAM,
    {"points", ECO_BOOLEAN, "Whether trees, and other points with a `species`, are written unasked",
     "true"},
    {"origin", ECO_LIST, "The x and z in the world that become the engine's origin", NULL, "[2, 2]",
     "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e10, 1e10]")},
    {0}};

ECO_PLUGIN("engines", .stages = ECO_STAGES(&eco_godot_stage, &eco_unity_stage, &eco_unreal_stage));
