#include "fields.h"

#include <ecotone/noise.h>

typedef struct state {
    eco_noise noise;
    float middle;
    float half_span;
    float stretch;
} state;

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_value *with = setup->with;
    eco_noise *noise = &self->noise;
    *noise = eco_noise_defaults();
    noise->kind = (eco_noise_kind)eco_number(with, "kind");
    noise->fractal = (eco_noise_fractal)eco_number(with, "fractal");
    noise->stream = setup->stream;
    noise->wavelength = eco_number(with, "wavelength");
    noise->octaves = (int)eco_number(with, "octaves");
    noise->lacunarity = eco_number(with, "lacunarity");
    noise->gain = eco_number(with, "gain");
    noise->warp = eco_number(with, "warp");
    noise->warp_wavelength = eco_number_or(with, "warp_wavelength", noise->wavelength);
    noise->warp_octaves = (int)eco_number(with, "warp_octaves");
    const eco_value *period = eco_get(with, "period");
    if (period) {
        noise->period_x = period->items[0]->number;
        noise->period_z = period->items[period->count - 1]->number;
    } else if (setup->extent.wraps) {
        noise->period_x = setup->extent.area.width;
        noise->period_z = setup->extent.area.depth;
    }
    const eco_value *const *range = eco_get(with, "range")->items;
    self->middle = (float)((range[0]->number + range[1]->number) / 2);
    self->half_span = (float)((range[1]->number - range[0]->number) / 2);
    self->stretch = (float)eco_number(with, "stretch");
    return true;
}

ECO_KERNEL(fit_range, (float *values, size_t count, state self), (values, count, self)) {
    for (size_t i = 0; i < count; i++) {
        values[i] = self.middle + self.half_span * eco_clamp(values[i] * self.stretch, -1, 1);
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    eco_noise_sample(&self->noise, &call->batch, call->out[0]);
    fit_range(call->out[0], call->batch.count, *self);
    return true;
}

const eco_stage eco_noise_stage = {
    .name = "noise",
    .help = "Fractal noise, from a stream of the stage's own",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"value", ECO_FIELD, "The noise, within `range`"}),
    .params = ECO_PARAMS(
        {"kind", ECO_CHOICE, "The noise of each octave", "perlin",
         .choices = "perlin simplex cellular"},
        {"fractal", ECO_CHOICE, "Octaves as they are, folded into crests, or into hollows", "sum",
         .choices = "sum ridged billow"},
        {"wavelength", ECO_NUMBER, "The size of the largest features", "1000", "[0.01, 1e10]", "m"},
        {"octaves", ECO_INTEGER, "How many ever finer layers are added", "1", "[1, 24]"},
        {"lacunarity", ECO_NUMBER, "How much finer each octave is", "2", "[1, 8]"},
        {"gain", ECO_NUMBER, "How much of the last octave's weight each one has", "0.5", "[0, 2]"},
        {"warp", ECO_NUMBER, "How far further noise bends the pattern", "0", "[0, 1e9]", "m"},
        {"warp_wavelength", ECO_NUMBER, "The size of the bends; by default `wavelength`", NULL,
         "[0.01, 1e10]", "m"},
        {"warp_octaves", ECO_INTEGER, "Octaves of the bends", "2", "[1, 24]"},
        {"period", ECO_LIST, "Where it repeats, in x and z; by default a wrapping world's size",
         NULL, "[1, 2]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[0.01, 1e10]")},
        {"stretch", ECO_NUMBER, "Above 1, more ground reaches the ends of `range` and stays there",
         "1", "(0, 1000]"},
        {"range", ECO_LIST, "The lowest and the highest possible value", "[-1, 1]", "[2, 2]",
         .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e30, 1e30]")}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
