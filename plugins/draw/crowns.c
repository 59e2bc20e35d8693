/* Grows each tree from a few limbs or from hundreds, as its size on the map deserves. */
#include "crowns.h"

#include "common/season.h"

/* Radii in pixels, from which a crown has boughs, and from which those have sprays. */
static const float BOUGHS = 2.5F;
static const float SPRAYS = 9;

eco_look eco_look_of(eco_setup *setup, const char *species) {
    const eco_value *shape = eco_setup_key(setup, "species", species, "shape");
    if (!shape) {
        return (eco_look){0};
    }
    eco_foliage foliage = eco_foliage_in_season(setup, species);
    return (eco_look){eco_rgb_load(&foliage.color), foliage.bare ? BARE : (eco_shape)shape->number,
                      (float)eco_setup_key(setup, "species", species, "width")->number / 2,
                      (float)eco_setup_key(setup, "species", species, "height")->number};
}

/* Shorter than in nature, where shadows would hide the ground that the map is there to show. */
float eco_shadow_length(eco_sun sun) {
    return eco_min(0.5F / sun.up, 1);
}

/* A crown's `index`th number of a kind, from -1 to 1. Adding detail changes none of them. */
static float chance(const eco_crown *crown, unsigned kind, unsigned index) {
    return (float)(eco_hash(crown->stream, kind << 16 | index) >> 40) * 0x1p-23F - 1;
}

enum { TURN, SWAY, LENGTH, SIZE, TONE };

typedef struct heading {
    float east;
    float south;
} heading;

/* By twice the arctangent of `amount`. */
static heading turn(heading way, float amount) {
    float cosine = (1 - amount * amount) / (1 + amount * amount);
    float sine = 2 * amount / (1 + amount * amount);
    return (heading){way.east * cosine - way.south * sine, way.east * sine + way.south * cosine};
}

/* The golden angle, by which each bough finds the widest gap between those before it. */
static const float GOLDEN = 2.572F;

static heading first_heading(const eco_crown *crown) {
    return turn(turn((heading){1, 0}, chance(crown, TURN, 0)), chance(crown, TURN, 1));
}

static eco_knot step(eco_knot from, heading way, float length, float up, float radius) {
    return (eco_knot){from.east + length * way.east, from.south + length * way.south, up, radius};
}

static eco_limb *add(eco_crown *crown, eco_knot from, eco_knot to, float tone, bool casts) {
    crown->limbs[crown->count] = (eco_limb){from, to, tone, 1, casts};
    return &crown->limbs[crown->count++];
}

static void add_trunk(eco_crown *crown, float up, float radius) {
    add(crown, (eco_knot){.radius = radius}, (eco_knot){.up = up, .radius = radius}, 1, true)
        ->opacity = 0;
}

/* Brighter on the crown's sunny side and toward its top. */
static float tone_at(const eco_crown *crown, eco_knot at, unsigned index) {
    float sunny = at.east * crown->sun.east + at.south * crown->sun.south;
    float out = at.east * at.east + at.south * at.south;
    return 0.98F + 0.46F * sunny - 0.16F * out + 0.07F * chance(crown, TONE, index);
}

static void add_sprays(eco_crown *crown, eco_knot clump, heading way, unsigned first) {
    enum { COUNT = 12 };
    for (unsigned i = 0; i < COUNT; i++) {
        way = turn(way, GOLDEN);
        float out = sqrtf(1 - (float)i / COUNT) * (0.92F + 0.2F * chance(crown, LENGTH, first + i));
        eco_knot spray = step(clump, way, clump.radius * out, clump.up,
                              clump.radius * (0.3F + 0.09F * chance(crown, SIZE, first + i)));
        float sunny = out * (way.east * crown->sun.east + way.south * crown->sun.south);
        add(crown, spray, spray, tone_at(crown, spray, first + i) + 0.2F * sunny, i < 6)->opacity =
            0.7F;
    }
}

static void grow_round(eco_crown *crown) {
    enum { CLUMPS = 14 };
    bool plain = crown->pixels < BOUGHS;
    eco_knot body = {.up = 0.6F, .radius = plain ? 0.96F : 0.74F};
    add(crown, (eco_knot){.up = 0.45F, .radius = 0.7F * body.radius}, body, 1, true)->opacity = 0;
    add(crown, body, body, plain ? 0.94F : 0.62F, false);
    if (plain) {
        return;
    }
    add_trunk(crown, 0.5F, 0.07F);
    heading way = first_heading(crown);
    for (unsigned i = 0; i < CLUMPS; i++) {
        way = turn(way, GOLDEN + 0.5F * chance(crown, SWAY, i));
        float out = sqrtf(1 - (float)i / CLUMPS) * (0.74F + 0.14F * chance(crown, LENGTH, i));
        eco_knot clump =
            step(body, way, out, 0.85F - 0.35F * out, 0.3F + 0.08F * chance(crown, SIZE, i));
        bool sprays = crown->pixels >= SPRAYS;
        add(crown, clump, clump, tone_at(crown, clump, i) * (sprays ? 0.9F : 1), true);
        if (sprays) {
            add_sprays(crown, clump, way, (i + 1) * CLUMPS);
        }
    }
}

/* Limbs that spread from the stem: the lowest and longest first. */
typedef struct whorl {
    unsigned count;
    float shortening; /* from the first to the last */
    float low;        /* where the first and the last leave the stem */
    float high;
    float root; /* radii */
    float tip;
} whorl;

static void add_whorl(eco_crown *crown, whorl form) {
    heading way = first_heading(crown);
    for (unsigned i = 0; i < form.count; i++) {
        way = turn(way, GOLDEN + 0.3F * chance(crown, SWAY, i));
        float along = (float)i / (float)form.count;
        float length = (1 - form.shortening * along) * (1 + 0.12F * chance(crown, LENGTH, i));
        eco_knot root = {.up = eco_mix(form.low, form.high, along), .radius = form.root * length};
        float sunny = way.east * crown->sun.east + way.south * crown->sun.south;
        float tone = 0.8F + 0.34F * along + 0.42F * sunny + 0.06F * chance(crown, TONE, i);
        add(crown, step(root, way, 0.3F * length, root.up, root.radius),
            step(root, way, length, root.up, form.tip), tone, true);
    }
}

static void grow_cone(eco_crown *crown) {
    bool plain = crown->pixels < BOUGHS;
    bool fine = crown->pixels >= SPRAYS;
    eco_knot skirt = {.up = 0.25F, .radius = plain ? 0.86F : fine ? 0.56F : 0.72F};
    add(crown, skirt, (eco_knot){.up = 1, .radius = 0.03F}, 1, true)->opacity = 0;
    add(crown, skirt, skirt, plain ? 0.95F : 0.6F, false);
    if (!plain) {
        add_trunk(crown, 0.3F, 0.07F);
        add_whorl(crown, (whorl){fine ? 70 : 16, 0.85F, 0.2F, 0.9F, fine ? 0.2F : 0.32F,
                                 fine ? 0.05F : 0.1F});
    }
}

/* A shape that is mostly gaps is, from afar, a smudge. */
static bool add_smudge(eco_crown *crown, eco_shape shape) {
    if (crown->pixels < BOUGHS) {
        eco_knot body = {.up = 0.6F, .radius = 1};
        add(crown, body, body, 1, true)->opacity = eco_shape_cover(shape);
    }
    return crown->pixels < BOUGHS;
}

static void add_branch(eco_crown *crown, eco_knot from, heading way, float length, int forks) {
    unsigned index = (unsigned)crown->count;
    length *= 1 + 0.25F * chance(crown, LENGTH, index);
    eco_knot to = step(from, way, length, from.up + (1 - from.up) * 0.35F, 0.6F * from.radius);
    add(crown, from, to, 1 + 0.15F * chance(crown, TONE, index), true);
    for (int side = -1; forks > 0 && side <= 1; side += 2) {
        float bend = 0.26F * (float)side + 0.14F * chance(crown, SWAY, (unsigned)crown->count);
        add_branch(crown, to, turn(way, bend), 0.72F * length, forks - 1);
    }
}

static void grow_bare(eco_crown *crown) {
    enum { BRANCHES = 7 };
    bool fine = crown->pixels >= SPRAYS;
    add_trunk(crown, 0.4F, 0.08F);
    /* Twigs, too thin to draw. */
    eco_knot haze = {.up = 0.65F, .radius = 0.9F};
    add(crown, haze, haze, 1, false)->opacity = fine ? 0.18F : 0.33F;
    heading way = first_heading(crown);
    for (unsigned i = 0; i < BRANCHES; i++) {
        way = turn(way, GOLDEN);
        add_branch(crown, (eco_knot){.up = 0.35F, .radius = 0.075F}, way, fine ? 0.4F : 0.6F,
                   fine ? 3 : 1);
    }
}

/* Rocks and columns. */
static void grow_lumps(eco_crown *crown, float radius) {
    heading way = first_heading(crown);
    for (unsigned i = 0; i < 3; i++) {
        way = turn(way, GOLDEN);
        eco_knot foot = step((eco_knot){0}, way, (1 - radius) * (1 - 0.4F * (float)i), 0,
                             radius * (1 + 0.2F * chance(crown, SIZE, i)));
        add(crown, foot, step(foot, way, 0, 0.5F + 0.2F * (float)i, 0.8F * foot.radius),
            1 + 0.08F * chance(crown, TONE, i), true);
    }
}

void eco_grow_crown(eco_crown *crown, eco_shape shape) {
    crown->count = 0;
    if (shape == ROUND) {
        grow_round(crown);
    } else if (shape == CONE) {
        grow_cone(crown);
    } else if (add_smudge(crown, shape)) {
        return;
    } else if (shape == BARE) {
        grow_bare(crown);
    } else if (shape == PALM) {
        add_trunk(crown, 0.9F, 0.05F);
        add_whorl(crown, (whorl){15, 0.3F, 0.85F, 1, 0.11F, 0.025F});
    } else if (shape == TUFT) {
        add_whorl(crown, (whorl){21, 0.6F, 0.3F, 0.9F, 0.1F, 0.02F});
    } else {
        grow_lumps(crown, shape == ROCK ? 0.65F : 0.34F);
    }
}

float eco_shape_cover(eco_shape shape) {
    static const float covers[] = {[ROUND] = 0.92F, [CONE] = 0.74F, [PALM] = 0.5F, [COLUMN] = 0.35F,
                                   [BARE] = 0.34F,  [ROCK] = 0.75F, [TUFT] = 0.45F};
    return covers[shape];
}
