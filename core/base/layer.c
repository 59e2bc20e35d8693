#include <ecotone/layer.h>

#include <ecotone/simd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_with_name(const void *name, const void *entry) {
    return strcmp(name, *(const char *const *)entry);
}

int eco_label_find(const eco_labels *labels, const char *name) {
    if (labels->count == 0) {
        return -1;
    }
    const char *const *found =
        bsearch(name, labels->names, labels->count, sizeof *labels->names, compare_with_name);
    return found ? (int)(found - labels->names) : -1;
}

bool eco_report_no_label(eco_report *report, eco_severity severity, eco_place place,
                         const eco_labels *labels, const char *name) {
    char all[200] = "";
    size_t length = 0;
    eco_guess guess = {.typed = name};
    for (size_t i = 0; i < labels->count; i++) {
        eco_guess_offer(&guess, labels->names[i]);
        if (length < sizeof all) {
            length += (size_t)snprintf(all + length, sizeof all - length, "%s%s",
                                       i > 0 ? ", " : "; it is one of ", labels->names[i]);
        }
    }
    eco_report_add(report, severity, place, "the layer is never \"%s\" here%s", name,
                   guess.best || length >= sizeof all ? guess.hint : all);
    return false;
}

int eco_attribute_find(const eco_layer *layer, const char *name) {
    for (size_t i = 0; i < layer->attribute_count; i++) {
        if (strcmp(layer->attributes[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int eco_attribute_typed(const eco_layer *layer, const char *name, eco_layer_type type) {
    int index = eco_attribute_find(layer, name);
    return index >= 0 && layer->attributes[index].type == type ? index : -1;
}

double eco_line_area(const eco_shapes *lines, size_t line) {
    const double *x = lines->x;
    const double *z = lines->z;
    size_t first = lines->first[line];
    double twice = 0;
    for (size_t i = first + 2; i < lines->first[line + 1]; i++) {
        twice +=
            (x[i - 1] - x[first]) * (z[i] - z[first]) - (x[i] - x[first]) * (z[i - 1] - z[first]);
    }
    return twice / 2;
}

const char *eco_layer_type_name(eco_layer_type type) {
    static const char *const names[] = {"field", "labels", "colours", "points",
                                        "lines", "sites",  "mesh"};
    return names[type];
}

size_t eco_value_size(eco_layer_type type) {
    static const size_t sizes[] = {sizeof(float), sizeof(eco_label), sizeof(eco_color), 0, 0, 0, 0};
    return sizes[type];
}

ECO_KERNEL(count_not_finite, (const float *values, size_t count, uint32_t *faults),
           (values, count, faults)) {
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found |= fabsf(values[i]) < INFINITY ? 0U : 1U;
    }
    *faults = found;
}

bool eco_all_finite(const float *values, size_t count) {
    uint32_t faults = 0;
    count_not_finite(values, count, &faults);
    return !faults;
}
