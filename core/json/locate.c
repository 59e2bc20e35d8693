/* The nearest place of a biome. */
#include "json.h"

#include <math.h>
#include <stdio.h>

/* In an unbounded world, m. */
enum { USUAL_RADIUS = 20000 };

const eco_layer *eco_biome_layer(const eco_world *world, eco_report *report) {
    const eco_layer *layer = eco_world_layer(world, ECO_BIOME_LAYER, report);
    if (layer && layer->type != ECO_LABELS) {
        eco_error(report, ECO_NOWHERE, "\"%s\" must be a layer of labels, but is of type %s",
                  layer->name, eco_layer_type_name(layer->type));
        return NULL;
    }
    return layer;
}

static int find_label(const eco_world *world, const char *name, eco_report *report) {
    const eco_layer *layer = eco_biome_layer(world, report);
    int label = layer ? eco_label_find(&layer->labels, name) : -1;
    if (layer && label < 0) {
        eco_guess guess = {.typed = name};
        for (size_t i = 0; i < layer->labels.count; i++) {
            eco_guess_offer(&guess, layer->labels.names[i]);
        }
        eco_error(report, ECO_NOWHERE, "no stage of world \"%s\" can choose a biome \"%s\"%s",
                  eco_world_describe(world)->name, name,
                  guess.best
                      ? guess.hint
                      : ": a biome joins by naming it in `worlds`, with a `where` or `suits`");
    }
    return label;
}

static bool report_none(const char *world, const char *biome, const eco_search *search,
                        const eco_sighting *sighting, eco_report *report) {
    char within[128] = "in the whole world";
    if (isfinite(search->radius)) {
        snprintf(within, sizeof within, "within %.10g m of %.15g,%.15g", search->radius, search->x,
                 search->z);
    }
    return eco_error(report, ECO_NOWHERE,
                     "found no \"%s\" %s, looking every %.3g m; \"ecotone stats %s\" says why",
                     biome, within, sighting->pitch, world);
}

bool eco_json_locate(json_t *result, eco_world *world, const char *biome, const double *from,
                     double radius, const eco_listener *listener) {
    int label = find_label(world, biome, listener->report);
    const eco_world_info *info = eco_world_describe(world);
    double usual = info->bounded ? (double)INFINITY : USUAL_RADIUS;
    eco_search search = {
        ECO_BIOME_LAYER, (eco_label)label, from ? from[0] : info->area.x + info->area.width / 2,
        from ? from[1] : info->area.z + info->area.depth / 2, radius > 0 ? radius : usual};
    eco_sighting sighting;
    if (label < 0 || !eco_world_locate(world, &search, &sighting, listener)) {
        return false;
    }
    json_object_update_new(result, json_pack("{s:o, s:[o, o], s:o, s:f, s:b}", "biome",
                                             eco_json_text(biome), "from",
                                             eco_json_number(search.x), eco_json_number(search.z),
                                             "radius", eco_json_number(search.radius), "pitch",
                                             sighting.pitch, "found", sighting.found));
    if (!sighting.found) {
        return report_none(info->name, biome, &search, &sighting, listener->report);
    }
    json_object_update_new(result,
                           json_pack("{s:o, s:o, s:f}", "x", eco_json_number(sighting.x), "z",
                                     eco_json_number(sighting.z), "distance", sighting.distance));
    return true;
}
