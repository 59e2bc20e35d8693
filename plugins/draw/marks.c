/* Draws trees and other points from above, each with its shadow, once they are large enough. */
#include "draw.h"

enum { GROUND, TREES, MOST_LAYERS = 17 };

/* In the order of a species' choices of `shape`. */
typedef enum shape { ROUND, CONE, PALM, COLUMN, BARE, ROCK, TUFT } shape;

/* A shape's outline is a circle with `lobes` bites of `bite` of its radius. */
static const struct {
    int lobes;
    float bite;
    float peak; /* 0 is shaded as a ball, 1 as a cone */
} outlines[] = {
    [ROUND] = {5, 0.13F, 0},  [CONE] = {8, 0.26F, 1},    [PALM] = {7, 0.62F, 0.5F},
    [COLUMN] = {3, 0.3F, 0},  [BARE] = {5, 0.82F, 0.5F}, [ROCK] = {3, 0.18F, 0.6F},
    [TUFT] = {6, 0.5F, 0.3F},
};

/* A mark fades in as its radius grows through these, in pixels. */
static const float SMALLEST = 0.4F;
static const float FULLY_SEEN = 0.9F;
/* Marks are found within this many of their radii, which bounds their scale and shadow. */
static const float MOST_SCALE = 3;
static const float SHADOW_REACH = 0.8F;

typedef struct look {
    eco_rgb color;
    shape form;
    float radius;
} look;

typedef struct layer {
    int input;
    int species; /* attributes */
    int scale;
    int rotation;
    look *looks;
    float widest;
} layer;

typedef struct state {
    eco_sun sun;
    float coarsest; /* the pixel size at which marks vanish */
    size_t layer_count;
    layer layers[MOST_LAYERS];
} state;

static int typed_attribute(const eco_layer *points, const char *name, eco_layer_type type) {
    int index = eco_attribute_find(points, name);
    return index >= 0 && points->attributes[index].type == type ? index : -1;
}

static bool add_layer(eco_setup *setup, state *self, int input, eco_place place) {
    const eco_layer *points = eco_setup_layer(setup, input);
    if (!points) {
        return false;
    }
    layer *added = &self->layers[self->layer_count++];
    *added = (layer){input, typed_attribute(points, "species", ECO_LABELS),
                     typed_attribute(points, "scale", ECO_FIELD),
                     typed_attribute(points, "rotation", ECO_FIELD)};
    if (added->species < 0) {
        eco_report_add(setup->report, ECO_WARNING, place,
                       "the points of \"%s\" have no \"species\", so they are not drawn",
                       points->name);
        self->layer_count--;
        return true;
    }
    const eco_labels *species = &points->attributes[added->species].labels;
    added->looks = ECO_CLEAR(setup->arena, look, species->count);
    for (size_t i = 0; added->looks && i < species->count; i++) {
        const eco_value *color = eco_setup_key(setup, "species", species->names[i], "color");
        const eco_value *form = eco_setup_key(setup, "species", species->names[i], "shape");
        const eco_value *width = eco_setup_key(setup, "species", species->names[i], "width");
        if (color && form && width) {
            added->looks[i] =
                (look){eco_rgb_load(&color->color), (shape)form->number, (float)width->number / 2};
            added->widest = eco_max(added->widest, added->looks[i].radius);
        }
    }
    return added->looks != NULL;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    self->sun = eco_sun_of(setup->with);
    self->coarsest = (float)eco_number(setup->with, "marks_below");
    const eco_value *undergrowth = eco_get(setup->with, "undergrowth");
    bool sound = true;
    for (size_t i = 0; i < undergrowth->count; i++) {
        const eco_value *name = undergrowth->items[i];
        int input = eco_setup_typed_input(setup, name->text, ECO_POINTS, 0, name->place);
        sound &= add_layer(setup, self, input, name->place);
    }
    return (!eco_setup_layer(setup, TREES) || add_layer(setup, self, TREES, setup->place)) && sound;
}

/* One point, ready to draw. Lengths are in metres. */
typedef struct mark {
    const look *kind;
    double x;
    double z;
    float radius;
    float opacity;
    float turn_east; /* its rotation */
    float turn_south;
    float tone;
} mark;

/* The outline's radius, as a share of the mark's, in the direction of a unit vector. */
static float outline_at(const mark *item, float east, float south) {
    float real = east * item->turn_east + south * item->turn_south;
    /* The cosine of a multiple of the angle, by Chebyshev's recurrence. */
    float before = 1;
    float wave = real;
    for (int i = 1; i < outlines[item->kind->form].lobes; i++) {
        float next = 2 * real * wave - before;
        before = wave;
        wave = next;
    }
    return 1 - outlines[item->kind->form].bite * (1 - sqrtf(eco_max(0.5F + 0.5F * wave, 0)));
}

static eco_rgb lit_color(const mark *item, eco_sun sun, float east, float south, float out) {
    float tilt = eco_mix(0.9F * out, 0.72F, outlines[item->kind->form].peak);
    float facing = tilt * (east * sun.east + south * sun.south) + sqrtf(1 - tilt * tilt) * sun.up;
    return eco_rgb_scale(item->kind->color, item->tone * (0.5F + 0.75F * eco_max(facing, 0)));
}

static void stamp(const eco_call *call, const mark *item, eco_sun sun, bool shadow) {
    const eco_batch *batch = &call->batch;
    float pixel = (float)eco_pixel_size(call);
    double x = item->x - (shadow ? SHADOW_REACH * item->radius * sun.east : 0);
    double z = item->z - (shadow ? SHADOW_REACH * item->radius * sun.south : 0);
    double reach = item->radius + pixel;
    float softness = shadow ? eco_max(pixel, 0.25F * item->radius) : pixel;
    eco_pixel_span columns =
        eco_pixels_between(batch->column_x, batch->columns, x - reach, x + reach);
    eco_pixel_span rows = eco_pixels_between(batch->row_z, batch->rows, z - reach, z + reach);
    for (size_t row = rows.first; row < rows.last; row++) {
        for (size_t column = columns.first; column < columns.last; column++) {
            float east = (float)(batch->column_x[column] - x);
            float south = (float)(batch->row_z[row] - z);
            float distance = eco_max(sqrtf(east * east + south * south), 1e-6F);
            east /= distance;
            south /= distance;
            float edge = item->radius * outline_at(item, east, south);
            float cover = item->opacity * eco_clamp((edge + pixel / 2 - distance) / softness, 0, 1);
            if (cover > 0) {
                eco_color *out = (eco_color *)call->out[0] + row * batch->columns + column;
                eco_rgb under = eco_rgb_load(out);
                eco_rgb over = shadow
                                   ? eco_rgb_scale(under, 0.68F)
                                   : lit_color(item, sun, east, south, eco_min(distance / edge, 1));
                eco_rgb_store(out, eco_rgb_mix(under, over, cover));
            }
        }
    }
}

static mark describe(const layer *from, const eco_shapes *points, size_t index, float pixel) {
    eco_label species = ((const eco_label *)points->attributes[from->species])[index];
    float scale = from->scale < 0 ? 1 : ((const float *)points->attributes[from->scale])[index];
    float rotation =
        from->rotation < 0 ? 0 : ((const float *)points->attributes[from->rotation])[index];
    mark item = {&from->looks[species], points->x[index], points->z[index]};
    item.radius = item.kind->radius * eco_clamp(scale, 0, MOST_SCALE);
    item.opacity = eco_smoothstep(SMALLEST, FULLY_SEEN, item.kind->radius / pixel);
    item.turn_east = (float)eco_cos(rotation);
    item.turn_south = (float)eco_sin(rotation);
    /* No two neighbours are quite the same green. */
    item.tone = 1 + 0.2F * item.turn_east * item.turn_south;
    return item;
}

static bool draw_layer(eco_call *call, const state *self, const layer *from) {
    float pixel = (float)eco_pixel_size(call);
    if (pixel >= self->coarsest || from->widest <= SMALLEST * pixel) {
        return true;
    }
    double reach = from->widest * MOST_SCALE * (1 + SHADOW_REACH) + pixel;
    const eco_shapes *points =
        eco_call_shapes(call, from->input, eco_area_grown(call->area, reach));
    mark *marks = points ? ECO_TAKE(call->scratch, mark, points->count) : NULL;
    if (!marks) {
        return false;
    }
    for (size_t i = 0; i < points->count; i++) {
        marks[i] = describe(from, points, i, pixel);
        marks[i].opacity *= eco_smoothstep(1, 0.65F, pixel / self->coarsest);
    }
    for (int shadows = 1; shadows >= 0; shadows--) {
        for (size_t i = 0; i < points->count; i++) {
            if (marks[i].opacity > 0) {
                stamp(call, &marks[i], self->sun, shadows);
            }
        }
    }
    return true;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    memcpy(call->out[0], call->in[GROUND], call->batch.count * sizeof(eco_color));
    bool sound = true;
    for (size_t i = 0; sound && i < self->layer_count; i++) {
        sound = draw_layer(call, self, &self->layers[i]);
    }
    return sound;
}

const eco_stage eco_marks_step = {
    .kind = ECO_STAGE_DRAW,
    .inputs = ECO_PORTS({"ground", ECO_COLORS, "The map without its marks"},
                        {"trees", ECO_POINTS, "Drawn as their species says", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"map", ECO_COLORS, "The finished picture"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
