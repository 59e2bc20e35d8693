#include "script/site.h"

#include <ecotone/noise.h>
#include <math.h>
#include <string.h>

const char *const eco_site_members[ECO_SITE_LAYER] = {"x", "z", "noise", "cell"};

eco_site_member eco_site_member_of(const char *name) {
    eco_site_member member = ECO_SITE_X;
    while (member < ECO_SITE_LAYER && strcmp(name, eco_site_members[member]) != 0) {
        member++;
    }
    return member;
}

_Static_assert(ECO_NOISE_MAX_OCTAVES == 24, "the message below gives the limit");

const char *eco_pattern_fault(const eco_pattern *pattern) {
    if (!(pattern->length >= 1e-3 && pattern->length <= 1e10)) {
        return pattern->cells ? "the spacing of site:cell must be from 0.001 to 1e10 metres"
                              : "the wavelength of site:noise must be from 0.001 to 1e10 metres";
    }
    if (pattern->octaves < 1 || pattern->octaves > ECO_NOISE_MAX_OCTAVES ||
        pattern->octaves != floor(pattern->octaves)) {
        return "the octaves of site:noise must be a whole number from 1 to 24";
    }
    return NULL;
}

size_t eco_pattern_add(eco_pattern *list, size_t *count, const eco_pattern *pattern) {
    for (size_t i = 0; i < *count; i++) {
        if (list[i].cells == pattern->cells && list[i].stream == pattern->stream &&
            list[i].length == pattern->length && list[i].octaves == pattern->octaves) {
            return i;
        }
    }
    list[*count] = *pattern;
    return (*count)++;
}

/* A position along one side of a world that wraps, in which a whole number of cells fit. */
typedef struct wrapped {
    int64_t count;
    double pitch;
    int64_t cell;
    double fraction;
} wrapped;

static wrapped wrap(double position, double period, double spacing) {
    double count = floor(period / spacing + 0.5);
    count = count > 1 ? count : 1;
    double turns = position / period;
    double cells = (turns - floor(turns)) * count;
    return (wrapped){(int64_t)count, period / count, (int64_t)cells, cells - floor(cells)};
}

/* The least distance to the cell that is `step` cells on. */
static double gap_to(const wrapped *at, int step) {
    return at->pitch * (step > 0 ? step - at->fraction : step < 0 ? at->fraction - step - 1 : 0);
}

static int64_t cell_at(const wrapped *at, int step) {
    int64_t cell = at->cell + step;
    return cell >= 0 && cell < at->count ? cell : (cell + 2 * at->count) % at->count;
}

/* As eco_noise_cells, which does not repeat. Near cells come first, so most are never hashed. */
static void find_wrapped_cell(uint64_t stream, wrapped x, wrapped z, float *distance,
                              float *random) {
    static const int steps[] = {0, -1, 1, -2, 2};
    double least = INFINITY;
    for (size_t i = 0; i < ECO_COUNT(steps); i++) {
        double gap_z = gap_to(&z, steps[i]);
        for (size_t j = 0; j < ECO_COUNT(steps) && gap_z * gap_z < least; j++) {
            double gap_x = gap_to(&x, steps[j]);
            if (gap_x * gap_x + gap_z * gap_z >= least) {
                continue;
            }
            uint64_t bits = eco_hash_cell(stream, cell_at(&x, steps[j]), cell_at(&z, steps[i]));
            double east = (steps[j] + eco_hash_unit(bits) - x.fraction) * x.pitch;
            double south = (steps[i] + eco_hash_unit(bits << 32) - z.fraction) * z.pitch;
            if (east * east + south * south < least) {
                least = east * east + south * south;
                *random = ((float)(eco_hash(bits, 0) >> 41) + 0.5F) * 0x1p-23F;
            }
        }
    }
    *distance = (float)sqrt(least);
}

void eco_pattern_sample(const eco_pattern *pattern, const eco_extent *extent,
                        const eco_batch *batch, float *first, float *second) {
    eco_noise noise = eco_noise_defaults();
    noise.stream = pattern->stream;
    noise.wavelength = pattern->length;
    noise.octaves = (int)pattern->octaves;
    if (extent->wraps) {
        noise.period_x = extent->area.width;
        noise.period_z = extent->area.depth;
    }
    if (pattern->cells && extent->wraps) {
        for (size_t i = 0; i < batch->count; i++) {
            find_wrapped_cell(noise.stream, wrap(batch->x[i], noise.period_x, pattern->length),
                              wrap(batch->z[i], noise.period_z, pattern->length), &first[i],
                              &second[i]);
        }
    } else if (pattern->cells) {
        eco_noise_cells(noise.stream, noise.wavelength, batch, first, second);
    } else {
        eco_noise_sample(&noise, batch, first);
    }
}
