/* Draws trees and other points from above, lowest first, each with its shadow. */
#include "crowns.h"

#include <ecotone/sort.h>

enum { GROUND, TREES, HEIGHT, SNOW, MOST_LAYERS = 17 };

/* A mark whose radius is under this many pixels is left out. */
static const float SMALLEST = 0.2F;
/* These bound how far from a tile its marks are looked for. No limb reaches beyond SPREAD radii. */
static const float MOST_SCALE = 2;
static const float SPREAD = 1.5F;
static const float TALLEST = 8; /* in radii */
/* How white snow makes the top of a tree. */
static const float DUSTING = 0.55F;
/* A tree is lit as the hillside is, over this many metres. */
static const double FOOTING = 6;

typedef struct layer {
    int input;
    int species; /* attributes */
    int scale;
    eco_look *looks;
    float widest;
    float tallest;
} layer;

typedef struct state {
    eco_light light;
    eco_rgb snow;
    size_t layer_count;
    layer layers[MOST_LAYERS];
} state;

static bool add_layer(eco_setup *setup, state *self, int input, eco_place place) {
    const eco_layer *points = eco_setup_layer(setup, input);
    if (!points) {
        return false;
    }
    layer *added = &self->layers[self->layer_count++];
    *added = (layer){input, eco_attribute_typed(points, "species", ECO_LABELS),
                     eco_attribute_typed(points, "scale", ECO_FIELD)};
    if (added->species < 0) {
        eco_report_add(setup->report, ECO_WARNING, place,
                       "the points of \"%s\" have no \"species\", so they are not drawn",
                       points->name);
        self->layer_count--;
        return true;
    }
    const eco_labels *species = &points->attributes[added->species].labels;
    added->looks = ECO_TAKE(setup->arena, eco_look, species->count);
    for (size_t i = 0; added->looks && i < species->count; i++) {
        eco_look look = eco_look_of(setup, species->names[i]);
        look.height = eco_min(look.height, TALLEST * look.radius);
        added->looks[i] = look;
        added->widest = eco_max(added->widest, look.radius);
        added->tallest = eco_max(added->tallest, look.height);
    }
    return added->looks != NULL;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    self->light = eco_light_of(setup->with);
    self->snow = eco_rgb_load(&eco_get(setup->with, "ice")->color);
    const eco_value *undergrowth = eco_get(setup->with, "undergrowth");
    bool sound = true;
    for (size_t i = 0; i < undergrowth->count; i++) {
        const eco_value *name = undergrowth->items[i];
        int input = eco_setup_typed_input(setup, name->text, ECO_POINTS, 0, name->place);
        sound &= add_layer(setup, self, input, name->place);
    }
    return (!eco_setup_layer(setup, TREES) || add_layer(setup, self, TREES, setup->place)) && sound;
}

/* ---- Limbs ----------------------------------------------------------------------------------- */

/* Shadows are gathered apart from the colours, so that two on one spot are no darker than one. */
typedef struct canvas {
    const eco_call *call;
    const state *style;
    float pixel;
    float opacity;
    eco_color *colors;
    float *shadows;
    float *raised; /* how much of each pixel is crown, which neighbours shade less than ground */
} canvas;

/* A limb on the map. Lengths are in pixels, from its first knot. */
typedef struct stroke {
    double x;
    double z;
    float east;
    float south;
    float radius;
    float taper;
    float softness;
    float opacity;
    eco_rgb color;
    eco_pixel_span columns;
    eco_pixel_span rows;
} stroke;

/* Where a pixel lies in a stroke: its cover, and its offset from the axis as a share of the radius.
 */
typedef struct touch {
    float cover;
    float east;
    float south;
} touch;

ECO_INLINE touch touch_at(const stroke *line, float east, float south) {
    float squared = eco_max(line->east * line->east + line->south * line->south, 1e-12F);
    float along = eco_clamp((east * line->east + south * line->south) * (1 / squared), 0, 1);
    east -= along * line->east;
    south -= along * line->south;
    float radius = line->radius + along * line->taper;
    float distance = sqrtf(east * east + south * south);
    float cover = eco_clamp((radius - distance) * (1 / line->softness) + 0.5F, 0, 1);
    float shrink = 1 / eco_max(distance, radius + 0.5F);
    return (touch){cover * eco_min(2 * radius, 1) * line->opacity, east * shrink, south * shrink};
}

ECO_KERNEL(darken, (const canvas *on, stroke line, float *restrict shadows), (on, line, shadows)) {
    const eco_batch batch = on->call->batch;
    float per_metre = 1 / on->pixel;
    for (size_t row = line.rows.first; row < line.rows.last; row++) {
        float south = (float)(batch.row_z[row] - line.z) * per_metre;
        for (size_t column = line.columns.first; column < line.columns.last; column++) {
            size_t i = row * batch.columns + column;
            touch at = touch_at(&line, (float)(batch.column_x[column] - line.x) * per_metre, south);
            shadows[i] = eco_max(shadows[i], at.cover);
        }
    }
}

ECO_KERNEL(fill,
           (const canvas *on, stroke line, eco_color *restrict colors, float *restrict shadows,
            float *restrict raised),
           (on, line, colors, shadows, raised)) {
    const eco_batch batch = on->call->batch;
    eco_sun sun = on->style->light.sun;
    float per_metre = 1 / on->pixel;
    for (size_t row = line.rows.first; row < line.rows.last; row++) {
        float south = (float)(batch.row_z[row] - line.z) * per_metre;
        for (size_t column = line.columns.first; column < line.columns.last; column++) {
            size_t i = row * batch.columns + column;
            touch at = touch_at(&line, (float)(batch.column_x[column] - line.x) * per_metre, south);
            float lit = 1.06F + 0.4F * (at.east * sun.east + at.south * sun.south) -
                        0.16F * (at.east * at.east + at.south * at.south);
            eco_rgb_store(&colors[i], eco_rgb_mix(eco_rgb_load(&colors[i]),
                                                  eco_rgb_scale(line.color, lit), at.cover));
            shadows[i] *= 1 - at.cover;
            raised[i] += (1 - raised[i]) * at.cover;
        }
    }
}

/* One point, ready to draw. Lengths are in metres. */
typedef struct mark {
    eco_look look;
    double x;
    double z;
    uint64_t stream;
} mark;

/* `lean` is how far from the sun the top of the tree is moved. */
static stroke place_limb(const canvas *on, const mark *tree, const eco_limb *limb, float lean) {
    const eco_batch *batch = &on->call->batch;
    eco_sun sun = on->style->light.sun;
    float size = tree->look.radius;
    double x = tree->x + (size * limb->from.east - lean * limb->from.up * sun.east);
    double z = tree->z + (size * limb->from.south - lean * limb->from.up * sun.south);
    double end_x = tree->x + (size * limb->to.east - lean * limb->to.up * sun.east);
    double end_z = tree->z + (size * limb->to.south - lean * limb->to.up * sun.south);
    float softness = eco_max(1, lean > 0 ? 0.07F * size / on->pixel : 0);
    double reach = size * eco_max(limb->from.radius, limb->to.radius) + 0.51 * softness * on->pixel;
    return (stroke){x,
                    z,
                    (float)(end_x - x) / on->pixel,
                    (float)(end_z - z) / on->pixel,
                    size * limb->from.radius / on->pixel,
                    size * (limb->to.radius - limb->from.radius) / on->pixel,
                    softness,
                    on->opacity * (lean > 0 && limb->opacity == 0 ? 1 : limb->opacity),
                    eco_rgb_scale(tree->look.color, limb->tone),
                    eco_pixels_between(batch->column_x, batch->columns,
                                       (x < end_x ? x : end_x) - reach,
                                       (x < end_x ? end_x : x) + reach),
                    eco_pixels_between(batch->row_z, batch->rows, (z < end_z ? z : end_z) - reach,
                                       (z < end_z ? end_z : z) + reach)};
}

typedef struct dusting {
    eco_rgb color;
    float share;
} dusting;

/* Snow lies on the limbs that face the sky most. */
static eco_rgb dusted(const stroke *line, const eco_limb *limb, dusting snow) {
    return eco_rgb_mix(line->color, snow.color,
                       snow.share * eco_smoothstep(0.7F, 1.4F, limb->tone));
}

static void draw_mark(const canvas *on, const mark *tree, dusting snow, eco_crown *crown) {
    crown->stream = tree->stream;
    crown->pixels = tree->look.radius / on->pixel;
    eco_grow_crown(crown, tree->look.shape);
    float lean = tree->look.height * eco_shadow_length(crown->sun);
    for (size_t i = 0; i < crown->count; i++) {
        if (crown->limbs[i].casts) {
            darken(on, place_limb(on, tree, &crown->limbs[i], lean), on->shadows);
        }
    }
    for (size_t i = 0; i < crown->count; i++) {
        if (crown->limbs[i].opacity > 0) {
            stroke line = place_limb(on, tree, &crown->limbs[i], 0);
            line.color = dusted(&line, &crown->limbs[i], snow);
            fill(on, line, on->colors, on->shadows, on->raised);
        }
    }
}

/* ---- Layers ---------------------------------------------------------------------------------- */

static mark describe(const layer *from, const eco_shapes *points, size_t index) {
    eco_label species = ((const eco_label *)points->attributes[from->species])[index];
    float scale = from->scale < 0 ? 1 : ((const float *)points->attributes[from->scale])[index];
    mark tree = {from->looks[species], points->x[index], points->z[index]};
    tree.look.radius *= eco_clamp(scale, 0, MOST_SCALE);
    tree.look.height *= eco_clamp(scale, 0, MOST_SCALE);
    uint64_t bits[2];
    memcpy(bits, (double[]){tree.x, tree.z}, sizeof bits);
    tree.stream = eco_hash(eco_hash(0, bits[0]), bits[1]);
    /* No two neighbours are quite the same green. */
    float tone = 0.9F + (float)(tree.stream & 255) / 1275;
    float warmth = 0.92F + (float)(tree.stream >> 8 & 255) / 1600;
    tree.look.color = eco_rgb_times(tree.look.color, (eco_rgb){tone * warmth, tone, tone});
    return tree;
}

/* Whether a tree or its shadow may touch the tile. */
static bool may_show(const canvas *on, const mark *tree) {
    eco_sun sun = on->style->light.sun;
    double half = tree->look.height * eco_shadow_length(sun) / 2;
    eco_area area =
        eco_area_grown(on->call->area, SPREAD * tree->look.radius + half + 2 * on->pixel);
    return tree->look.radius > SMALLEST * on->pixel &&
           eco_area_holds(area, tree->x - half * sun.east, tree->z - half * sun.south);
}

static bool draw_marks(eco_call *call, const canvas *on, mark *marks, size_t count) {
    /* The feet of all, then as many positions east of them, and then south. */
    double *x = ECO_TAKE(call->scratch, double, 3 * count);
    double *z = ECO_TAKE(call->scratch, double, 3 * count);
    float *heights = ECO_TAKE(call->scratch, float, count);
    eco_crown *crown = ECO_TAKE(call->scratch, eco_crown, 1);
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = x[2 * count + i] = marks[i].x;
        z[i] = z[count + i] = marks[i].z;
        x[count + i] = marks[i].x + FOOTING;
        z[2 * count + i] = marks[i].z + FOOTING;
        heights[i] = marks[i].look.height;
    }
    eco_batch feet = eco_batch_points(3 * count, x, z);
    const void *under[2] = {0};
    const uint32_t *order = eco_order_by(heights, count, call->scratch);
    if (!order || !eco_call_sample(call, &feet, 2, (int[]){HEIGHT, SNOW}, under)) {
        return false;
    }
    const float *ground = under[0];
    const float *east = ground + count;
    const float *south = east + count;
    const float *snow = under[1];
    crown->sun = on->style->light.sun;
    for (size_t k = 0; k < count; k++) {
        size_t i = order[k];
        eco_rgb gain = eco_hill_gain(&on->style->light, (east[i] - ground[i]) / (float)FOOTING,
                                     (south[i] - ground[i]) / (float)FOOTING);
        marks[i].look.color = eco_rgb_times(marks[i].look.color, gain);
        float share = snow && marks[i].look.shape != BARE ? DUSTING * eco_clamp(snow[i], 0, 1) : 0;
        draw_mark(on, &marks[i], (dusting){eco_rgb_times(on->style->snow, gain), share}, crown);
    }
    return true;
}

static bool draw_layer(eco_call *call, const canvas *on, const layer *from) {
    if (from->widest * MOST_SCALE <= SMALLEST * on->pixel) {
        return true;
    }
    double reach = MOST_SCALE * (SPREAD * from->widest +
                                 from->tallest * eco_shadow_length(on->style->light.sun));
    const eco_shapes *points =
        eco_call_shapes(call, from->input, eco_area_grown(call->area, reach + 2 * on->pixel));
    mark *marks = points ? ECO_TAKE(call->scratch, mark, points->count) : NULL;
    if (!marks) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        marks[count] = describe(from, points, i);
        count += may_show(on, &marks[count]);
    }
    return count == 0 || draw_marks(call, on, marks, count);
}

ECO_KERNEL(cast_shadows, (const canvas *on, eco_color *restrict colors), (on, colors)) {
    eco_light light = on->style->light;
    const float *shadows = on->shadows;
    const float *raised = on->raised;
    size_t count = on->call->batch.count;
    for (size_t i = 0; i < count; i++) {
        float depth = ECO_SHADOW_DEPTH * shadows[i] * (1 - 0.4F * raised[i]);
        eco_rgb_store(&colors[i],
                      eco_rgb_times(eco_rgb_load(&colors[i]), eco_shadow_gain(&light, depth)));
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    canvas on = {call, self, (float)eco_pixel_size(call), eco_marks_share(call), call->out[0]};
    memcpy(on.colors, call->in[GROUND], count * sizeof(eco_color));
    if (on.opacity == 0 || self->layer_count == 0) {
        return true;
    }
    on.shadows = ECO_CLEAR(call->scratch, float, count);
    on.raised = ECO_CLEAR(call->scratch, float, count);
    bool sound = on.shadows && on.raised;
    for (size_t i = 0; sound && i < self->layer_count; i++) {
        sound = draw_layer(call, &on, &self->layers[i]);
    }
    if (sound) {
        cast_shadows(&on, on.colors);
    }
    return sound;
}

const eco_stage eco_marks_step = {
    .kind = ECO_STAGE_DRAW,
    .inputs = ECO_PORTS({"ground", ECO_COLORS, "The map without its marks"},
                        {"trees", ECO_POINTS, "Drawn as their species says", ECO_OPTIONAL},
                        {"height", ECO_FIELD, "Metres", ECO_ON_DEMAND},
                        {"snow", ECO_FIELD, "It dusts the trees", ECO_OPTIONAL | ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"map", ECO_COLORS, "The finished picture"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
