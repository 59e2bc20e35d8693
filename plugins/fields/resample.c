#include "fields.h"

#include <string.h>

static bool run(eco_call *call, const void *state) {
    (void)state;
    memcpy(call->out[0], call->in[0], call->sites->count * sizeof(float));
    return true;
}

const eco_stage eco_resample_stage = {
    .name = "resample",
    .help = "Works a field out once, at the sites, so that it is cheap to read anywhere",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"value", ECO_FIELD, "Any field"}),
    .outputs = ECO_PORTS({"value", ECO_FIELD, "The same at the sites, and smooth between them"}),
    .run = run,
};
