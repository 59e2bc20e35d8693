/* One octave of each kind of noise: Perlin, "Improving noise" (2002) and "Noise hardware" (2001);
 * Worley, "A cellular texture basis function" (1996).
 *
 * All three lattices have rows that run along x. So each kind comes in three steps: a `strip`,
 * which is what one lattice row offers at some x; `terms`, which depend on z alone; and a cheap
 * blend of the two. A grid keeps its strips from one row of samples to the next, while scattered
 * positions make their own. The arithmetic, and so the bits, are the same. */
#ifndef ECO_NOISE_KINDS_H
#define ECO_NOISE_KINDS_H

#include "noise/lattice.h"

#define MAX_STRIPS 3
#define TERM_COUNT 4

/* The square of the distance at which a simplex corner fades out: a triangle's height. */
#define SIMPLEX_REACH 0.75F

/* Each kind uses its own members, and the compiler drops the rest. */
typedef struct strip {
    floats level[2];    /* Perlin, simplex: a ramp's height on the lattice row */
    floats slope[2];    /* Perlin, simplex: how it rises with z */
    floats reach[2];    /* simplex: the square of how far along z the corner is felt */
    floats across[3];   /* cellular: the square of the distance along x to a centre */
    floats centre_z[3]; /* cellular: where the centre is in its cell */
} strip;

typedef struct terms {
    floats of[TERM_COUNT];
} terms;

/* How much the level and the slope count, at the near end of a cell and at the far end. */
ECO_INLINE terms perlin_terms(floats fraction, float weight) {
    floats cube = fraction * fraction * fraction;
    floats far = cube * weight * (fraction * (fraction * 6 - 15) + 10);
    floats near = weight - far;
    return (terms){{near, near * fraction, far, far * (fraction - 1)}};
}

ECO_INLINE strip perlin_strip(const places *x, words row_key) {
    terms share = perlin_terms(x->fraction, 1);
    floats level[2];
    floats slope[2];
    for (size_t i = 0; i < 2; i++) {
        words bits = scramble_top(x->keys[i] ^ row_key);
        pairs gradient = random_direction(bits);
        floats twist = flip(share.of[2 * i + 1] * ECO_PERLIN_TWIST, bits);
        level[i] = gradient.x * share.of[2 * i + 1];
        slope[i] = gradient.z * share.of[2 * i] + twist;
    }
    return (strip){.level = {level[0] + level[1]}, .slope = {slope[0] + slope[1]}};
}

ECO_INLINE floats perlin_blend(const strip *rows, const terms *z) {
    return (rows[0].level[0] * z->of[0] + rows[0].slope[0] * z->of[1]) +
           (rows[1].level[0] * z->of[2] + rows[1].slope[0] * z->of[3]);
}

/* The way from each of the two lattice rows, and its square. */
ECO_INLINE terms simplex_terms(floats fraction) {
    floats north = fraction * (float)ECO_SIMPLEX_ROW_PITCH;
    floats south = north - (float)ECO_SIMPLEX_ROW_PITCH;
    return (terms){{north, north * north, south, south * south}};
}

/* Rows with odd keys lie half a cell to the east. */
ECO_INLINE integers is_odd(words row_key) {
    return (integers)(row_key << 31) >> 31;
}

/* Of the four corners in two strips, the one that is not of the position's triangle is out of
 * reach, which saves finding the triangle. */
ECO_INLINE strip simplex_strip(const places *x, words row_key, integers odd) {
    floats moved = x->fraction - (floats)(odd & (integers)spread(0.5F));
    integers behind = (integers)moved >> 31 & odd;
    floats way = moved - to_floats((words)behind);
    strip made = {0};
    for (int i = 0; i < 2; i++) {
        words column_key = choose(behind, x->keys[i], x->keys[i + 1]);
        pairs gradient = random_direction(scramble_top(column_key ^ row_key));
        made.level[i] = gradient.x * way;
        made.slope[i] = gradient.z;
        made.reach[i] = SIMPLEX_REACH - way * way;
        way -= 1;
    }
    return made;
}

ECO_INLINE floats simplex_corner(const strip *row, int corner, floats way, floats way_squared) {
    floats fade = greater(row->reach[corner] - way_squared, spread(0));
    fade *= fade;
    return fade * fade * (row->level[corner] + row->slope[corner] * way);
}

ECO_INLINE floats simplex_blend(const strip *rows, const terms *z, float weight) {
    floats north = simplex_corner(&rows[0], 0, z->of[0], z->of[1]) +
                   simplex_corner(&rows[0], 1, z->of[0], z->of[1]);
    floats south = simplex_corner(&rows[1], 0, z->of[2], z->of[3]) +
                   simplex_corner(&rows[1], 1, z->of[2], z->of[3]);
    return (north + south) * weight;
}

/* For scattered positions. One row is even and the other odd, and their order changes no bit of the
 * blend. So they are sorted that way, and the even one is known not to move. */
ECO_INLINE floats simplex_at(const places *x, const places *z, float weight) {
    integers swapped = is_odd(z->keys[0]);
    terms ways = simplex_terms(z->fraction);
    floats even = (floats)choose(swapped, (words)ways.of[2], (words)ways.of[0]);
    floats odd = (floats)choose(swapped, (words)ways.of[0], (words)ways.of[2]);
    const strip rows[] = {
        simplex_strip(x, choose(swapped, z->keys[1], z->keys[0]), (integers){0}),
        simplex_strip(x, choose(swapped, z->keys[0], z->keys[1]), ~(integers){0})};
    return simplex_blend(rows, &(terms){{even, even * even, odd, odd * odd}}, weight);
}

/* The way from the start of each of three cells. The position counts as in the middle one. */
ECO_INLINE terms cellular_terms(floats fraction) {
    return (terms){{fraction + 1, fraction, fraction - 1}};
}

ECO_INLINE strip cellular_strip(const places *x, words row_key) {
    terms from = cellular_terms(x->fraction);
    strip made = {0};
    for (int i = 0; i < 3; i++) {
        pairs centre = random_point(scramble(x->keys[i] ^ row_key));
        floats way = from.of[i] - centre.x;
        made.across[i] = way * way;
        made.centre_z[i] = centre.z;
    }
    return made;
}

ECO_INLINE floats cellular_nearest(const strip *row, floats from) {
    floats squares[3];
    for (int i = 0; i < 3; i++) {
        floats way = from - row->centre_z[i];
        squares[i] = row->across[i] + way * way;
    }
    return lesser(lesser(squares[0], squares[1]), squares[2]);
}

/* Distances stop at 1, since no centre outside the nine cells is nearer than that. */
ECO_INLINE floats cellular_blend(const strip *rows, const terms *z, float weight) {
    floats north = cellular_nearest(&rows[0], z->of[0]);
    floats middle = cellular_nearest(&rows[1], z->of[1]);
    floats south = cellular_nearest(&rows[2], z->of[2]);
    floats nearest = lesser(lesser(north, middle), lesser(south, spread(1)));
    return (square_root(nearest) - 0.5F) * weight;
}

/* `kind` is a constant wherever the rest are called, so that only one branch is compiled. */

ECO_INLINE int strip_count(eco_noise_kind kind) {
    return kind == ECO_NOISE_CELLULAR ? 3 : 2;
}

ECO_INLINE strip make_strip(eco_noise_kind kind, const places *x, words row_key) {
    return kind == ECO_NOISE_PERLIN    ? perlin_strip(x, row_key)
           : kind == ECO_NOISE_SIMPLEX ? simplex_strip(x, row_key, is_odd(row_key))
                                       : cellular_strip(x, row_key);
}

ECO_INLINE terms make_terms(eco_noise_kind kind, floats fraction, float weight) {
    return kind == ECO_NOISE_PERLIN    ? perlin_terms(fraction, weight)
           : kind == ECO_NOISE_SIMPLEX ? simplex_terms(fraction)
                                       : cellular_terms(fraction);
}

/* The octave's value times `weight`, which the terms were also given. plan.c has its range. */
ECO_INLINE floats blend(eco_noise_kind kind, const strip *rows, const terms *z, float weight) {
    return kind == ECO_NOISE_PERLIN    ? perlin_blend(rows, z)
           : kind == ECO_NOISE_SIMPLEX ? simplex_blend(rows, z, weight)
                                       : cellular_blend(rows, z, weight);
}

#endif
