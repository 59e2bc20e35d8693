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
    if (pattern->cells) {
        eco_noise_cells(&noise, batch, first, second);
    } else {
        eco_noise_sample(&noise, batch, first);
    }
}
