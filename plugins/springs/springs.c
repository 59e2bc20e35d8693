/* Picks the sites at which rivers start. */
#include <ecotone/plugin.h>

/* Springs closer than the sites would only land on the same ones. */
static bool check_spacing(const eco_call *call, double spacing) {
    double least = sqrt(eco_graph_mean_area(call->sites)) / 2;
    return spacing >= least ||
           eco_error(call->report, eco_get(call->with, "spacing")->place,
                     "springs cannot be closer than half the distance between sites, %.3g m",
                     least);
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    eco_poisson poisson = {call->area, eco_number(call->with, "spacing"), call->stream};
    eco_positions points;
    if (!check_spacing(call, poisson.spacing)) {
        return false;
    }
    eco_arena *work = eco_arena_create();
    eco_mesh_status status =
        work ? eco_poisson_sample(&poisson, &points, call->scratch, work) : ECO_MESH_NO_MEMORY;
    eco_arena_destroy(work);
    if (status != ECO_MESH_OK) {
        return eco_error(call->report, call->place, "%s", eco_mesh_problem(status));
    }
    eco_batch batch = eco_batch_points(points.count, points.x, points.z);
    const uint32_t *sites = eco_call_nearest_sites(call, &batch);
    const float *height = sites ? eco_call_sample_one(call, &batch, 0) : NULL;
    if (!height) {
        return false;
    }
    float lowest = (float)eco_number(call->with, "min_height");
    double chance = eco_number(call->with, "chance");
    float *springs = memset(call->out[0], 0, call->sites->count * sizeof(float));
    for (size_t i = 0; i < points.count; i++) {
        if (height[i] >= lowest && eco_hash_unit(eco_hash(call->stream, i)) < chance) {
            springs[sites[i]] = 1;
        }
    }
    return true;
}

static const eco_stage springs = {
    .name = "springs",
    .help = "Marks some of a Poisson-disc scatter of high points as the sources of `rivers`",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"springs", ECO_FIELD, "1 at the site nearest to each spring, else 0",
                          .reading = ECO_NEAREST}),
    .params = ECO_PARAMS(
        {"spacing", ECO_NUMBER, "The least distance between the points", "500", "(0, 1e9]", "m"},
        {"min_height", ECO_NUMBER, "Lower points are never springs", "100", .unit = "m"},
        {"chance", ECO_NUMBER, "That a high enough point is one", "0.5", "[0, 1]"}),
    .run = run,
};

ECO_PLUGIN("springs", .stages = ECO_STAGES(&springs));
