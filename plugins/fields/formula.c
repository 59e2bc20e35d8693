#include "fields.h"

static bool prepare(eco_setup *setup, void *state) {
    const eco_program **program = state;
    *program =
        eco_setup_function(setup, eco_get(setup->with, "lua"), ECO_RESULT_NUMBER, setup->stream);
    return *program != NULL;
}

static bool run(eco_call *call, const void *state) {
    const eco_program *const *program = state;
    const double *results = eco_call_function(call, *program, NULL);
    if (results) {
        eco_narrow(results, call->batch.count, call->out[0]);
    }
    return results != NULL;
}

const eco_stage eco_formula_stage = {
    .name = "formula",
    .help = "A field from a Lua expression, which reads the layers that it names",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"value", ECO_FIELD, "The result; true counts as 1 and false as 0"}),
    .params = ECO_PARAMS(
        {"lua", ECO_FUNCTION, "An expression over layer names, x and z", .flags = ECO_REQUIRED},
        {"params", ECO_MAP, "Constants for the expression to read as params.NAME, such as a $param",
         "{}", .item = ECO_ITEM(ECO_ANY)}),
    .state_size = sizeof(const eco_program *),
    .prepare = prepare,
    .run = run,
};
