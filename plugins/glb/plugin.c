/* The world as a glTF 2.0 scene: terrain, water, rivers and whatever stands on the ground. */
#include "glb.h"

#define IF_ANY (ECO_OPTIONAL | ECO_ON_DEMAND)
#define GRADIENT(name, help, fallback) \
    { name, ECO_REFERENCE, help, fallback, .flags = ECO_IN_PLACE, .kind = "gradients" }

static const eco_stage stage = {
    .name = "glb",
    .help = "Writes world.glb: terrain, water, rivers and trees, for 3D viewers and engines",
    .kind = ECO_STAGE_EXPORT,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres", ECO_ON_DEMAND},
                        {"color", ECO_COLORS, "The ground; without it, `tint`", IF_ANY},
                        {"water", ECO_FIELD, "Its depth", IF_ANY},
                        {"water_kind", ECO_LABELS, "Without it, all water is sea", IF_ANY},
                        {"water_level", ECO_FIELD, "Without it, height plus depth", IF_ANY},
                        {"ice", ECO_FIELD, "The share of the water that is frozen", IF_ANY},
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
        {"ground", ECO_TEXT, "A layer of colours for the terrain, in place of `color`"},
        GRADIENT("tint", "The ground's colour by height, in a world with no `color`",
                 "height_tint"),
        GRADIENT("sea", "The sea's colour by depth", "sea_water"),
        GRADIENT("fresh", "The colour of lakes and rivers by depth", "fresh_water"),
        {"ice", ECO_COLOR, "The colour of ice", "\"#dfe9f0\""},
        {"bark", ECO_COLOR, "The trunks of generated shapes", "\"#5d4935\""}),
    .state_size = sizeof(eco_glb_plan),
    .prepare = eco_glb_prepare,
    .run = eco_glb_run,
};

ECO_PLUGIN("glb", .stages = ECO_STAGES(&stage));
