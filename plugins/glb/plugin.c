/* The world as a glTF 2.0 scene: terrain, water, rivers and whatever stands on the ground. */
#include "glb.h"

#include "common/common.h"

static const eco_stage stage = {
    .name = "glb",
    .help = "Writes world.glb: terrain, water, rivers and trees, for 3D viewers and engines",
    .kind = ECO_STAGE_EXPORT,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres", ECO_ON_DEMAND},
                        {"color", ECO_COLORS, "The ground; without it, `tint`", ECO_IF_ANY},
                        {"water", ECO_FIELD, "Its depth", ECO_IF_ANY},
                        {"water_kind", ECO_LABELS, "Without it, all water is sea", ECO_IF_ANY},
                        {"water_level", ECO_FIELD, "Without it, height plus depth", ECO_IF_ANY},
                        {"ice", ECO_FIELD, "The share of the water that is frozen", ECO_IF_ANY},
                        {"rivers", ECO_LINES, "With a `width`", ECO_OPTIONAL},
                        {"mesh", ECO_MESH, "The terrain, in place of a grid", ECO_OPTIONAL}),
    .params = ECO_PARAMS(
        {"max_cells", ECO_INTEGER,
         "The terrain has a cell for each pixel, but no more than this along a side", "1024",
         "[1, 65536]"},
        {"simplify", ECO_NUMBER, "The error in height to allow for fewer faces; 0 keeps them all",
         "0", "[0, 1e6]", "m"},
        {"keep_outlines", ECO_BOOLEAN,
         "Whether simplifying spares shores and the borders of labels", "true"},
        {"instancing", ECO_BOOLEAN,
         "Points use EXT_mesh_gpu_instancing; with false, each is a node of its own", "true"},
        {"max_points", ECO_INTEGER,
         "A layer with more is thinned to this: 200000, or 10000 without instancing", NULL,
         "[0, 1e9]"},
        ECO_SEASON_PARAM, ECO_GROUND_PARAM, ECO_TINT_PARAM, ECO_SEA_PARAM, ECO_FRESH_PARAM,
        {"ice", ECO_COLOR, "The colour of ice", "\"#dfe9f0\""}, ECO_BARK_PARAM),
    .state_size = sizeof(eco_glb_plan),
    .prepare = eco_glb_prepare,
    .run = eco_glb_run,
};

ECO_PLUGIN("glb", .stages = ECO_STAGES(&stage));
