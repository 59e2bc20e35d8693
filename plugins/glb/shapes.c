/* A few dozen flat faces for each `shape` of a species. Every shape is made of limbs: spindles with
 * a point at each end and one or two rings between. */
#include "glb.h"

enum { MOST_LIMBS = 3, MOST_FACES = 64 };

/* Lengths are shares of the species' height, and of half its width. */
typedef struct limb {
    unsigned copies; /* evenly round the upright axis */
    unsigned sides;
    float from[2]; /* out from that axis, and up */
    float to[2];
    float rings[2][2]; /* the share of the way, and the radius; the second may be left out */
    bool woody;
} limb;

/* Each starts below the ground, so that no gap shows on a slope. */
static const struct {
    const char *name;
    limb limbs[MOST_LIMBS];
} shapes[] = {
    {"round",
     {{1, 3, {0, -0.08F}, {0, 0.8F}, {{0.05F, 0.14F}}, true},
      {1, 5, {0, 0.25F}, {0, 1}, {{0.25F, 1}, {0.72F, 0.85F}}}}},
    {"cone",
     {{1, 3, {0, -0.08F}, {0, 0.6F}, {{0.05F, 0.16F}}, true},
      {1, 5, {0, 0.14F}, {0, 0.75F}, {{0.05F, 1}}},
      {1, 4, {0, 0.45F}, {0, 1}, {{0.05F, 0.65F}}}}},
    {"palm",
     {{1, 3, {0, -0.08F}, {0, 1}, {{0.05F, 0.09F}, {0.92F, 0.05F}}, true},
      {6, 3, {0, 0.96F}, {1, 0.78F}, {{0.5F, 0.13F}}}}},
    {"column",
     {{1, 5, {0, -0.1F}, {0, 1}, {{0.05F, 0.4F}, {0.9F, 0.36F}}},
      {2, 4, {0.1F, 0.35F}, {1, 0.72F}, {{0.7F, 0.14F}}}}},
    {"bare",
     {{1, 4, {0, -0.08F}, {0, 1}, {{0.05F, 0.14F}}},
      {3, 3, {0, 0.3F}, {1, 0.72F}, {{0.15F, 0.045F}}},
      {2, 3, {0, 0.55F}, {0.55F, 0.95F}, {{0.15F, 0.03F}}}}},
    {"rock", {{1, 5, {0, -0.5F}, {0, 1}, {{0.36F, 1}, {0.85F, 0.66F}}}}},
    {"tuft",
     {{1, 3, {0, -0.1F}, {0, 1}, {{0.4F, 0.2F}}},
      {3, 3, {0, -0.1F}, {1, 0.75F}, {{0.45F, 0.14F}}}}},
};

typedef struct builder {
    const eco_look *look;
    eco_color color;
    size_t count;
    eco_vector positions[3 * MOST_FACES];
    eco_vector normals[3 * MOST_FACES];
    eco_color colors[3 * MOST_FACES];
    uint32_t corners[3 * MOST_FACES];
} builder;

static void add_face(builder *self, eco_vector a, eco_vector b, eco_vector c) {
    eco_vector one = {b.x - a.x, b.y - a.y, b.z - a.z};
    eco_vector two = {c.x - a.x, c.y - a.y, c.z - a.z};
    eco_vector across = eco_cross(one, two);
    eco_vector normal = eco_direction(across.x, across.y, across.z);
    const eco_vector corners[] = {a, b, c};
    for (size_t i = 0; i < 3; i++, self->count++) {
        self->positions[self->count] = corners[i];
        self->normals[self->count] = normal;
        self->colors[self->count] = self->color;
        self->corners[self->count] = (uint32_t)self->count;
    }
}

/* The point `around` sides round a ring, on the copy of a limb that leans toward `bearing`. */
static eco_vector point_on(const builder *self, const limb *part, double bearing, const float *ring,
                           double around) {
    eco_vector axis = eco_direction(part->to[0] - part->from[0], part->to[1] - part->from[1], 0);
    double angle = 2 * ECO_PI * around / part->sides;
    double across = ring[1] * eco_cos(angle);
    double aside = -ring[1] * eco_sin(angle);
    double out = eco_mix(part->from[0], part->to[0], ring[0]) + across * axis.y;
    double up = eco_mix(part->from[1], part->to[1], ring[0]) - across * axis.x / 2;
    double radius = self->look->width / 2;
    return (eco_vector){(float)(radius * (out * eco_cos(bearing) - aside * eco_sin(bearing))),
                        (float)(self->look->height * up),
                        (float)(radius * (out * eco_sin(bearing) + aside * eco_cos(bearing)))};
}

static void add_limb(builder *self, const limb *part, double bearing) {
    bool banded = part->rings[1][1] > 0;
    const float *lower = part->rings[0];
    const float *upper = part->rings[banded];
    double twist = banded ? 0.5 : 0;
    eco_vector start = point_on(self, part, bearing, (const float[]){0, 0}, 0);
    eco_vector end = point_on(self, part, bearing, (const float[]){1, 0}, 0);
    for (unsigned side = 0; side < part->sides; side++) {
        unsigned next = (side + 1) % part->sides;
        eco_vector low = point_on(self, part, bearing, lower, side);
        eco_vector low_next = point_on(self, part, bearing, lower, next);
        eco_vector high = point_on(self, part, bearing, upper, side + twist);
        eco_vector high_next = point_on(self, part, bearing, upper, next + twist);
        add_face(self, start, low_next, low);
        add_face(self, high, high_next, end);
        if (banded) {
            add_face(self, low, low_next, high);
            add_face(self, high, low_next, high_next);
        }
    }
}

void eco_add_shape(eco_document *document, json_t *mesh, const eco_look *look, eco_color bark) {
    const limb *limbs = shapes[0].limbs;
    for (size_t i = 0; i < ECO_COUNT(shapes); i++) {
        limbs = strcmp(shapes[i].name, look->shape) == 0 ? shapes[i].limbs : limbs;
    }
    builder self = {look};
    for (size_t i = 0; i < MOST_LIMBS; i++) {
        self.color = limbs[i].woody ? bark : look->color;
        for (unsigned copy = 0; copy < limbs[i].copies; copy++) {
            add_limb(&self, &limbs[i], (double)i + 2 * ECO_PI * copy / limbs[i].copies);
        }
    }
    eco_triangles faces = {self.count, self.positions, self.normals, self.count / 3, self.corners};
    eco_document_painted(document, mesh, &faces, self.colors, "scatter", ECO_GLB_ROUGH);
}
