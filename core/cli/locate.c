/* `ecotone locate`: the nearest place of a biome. */
#include "findings.h"

#include <math.h>

/* In an unbounded world, m. */
enum { USUAL_RADIUS = 20000 };

static int find_label(eco_job *job, const eco_world *world, const char *name) {
    const eco_layer *layer = eco_biome_layer(job, world);
    int label = layer ? eco_label_find(&layer->labels, name) : -1;
    if (layer && label < 0) {
        eco_guess guess = {.typed = name};
        for (size_t i = 0; i < layer->labels.count; i++) {
            eco_guess_offer(&guess, layer->labels.names[i]);
        }
        eco_error(job->report, ECO_NOWHERE, "no stage of world \"%s\" can choose a biome \"%s\"%s",
                  eco_world_describe(world)->name, name,
                  guess.best
                      ? guess.hint
                      : ": a biome joins by naming it in `worlds`, with a `where` or `suits`");
    }
    return label;
}

static void report_none(eco_job *job, const char *world, const char *biome,
                        const eco_search *search, const eco_sighting *sighting) {
    const char *within = isfinite(search->radius)
                             ? eco_job_format(job, "within %.10g m of %.15g,%.15g", search->radius,
                                              search->x, search->z)
                             : "in the whole world";
    eco_error(job->report, ECO_NOWHERE,
              "found no \"%s\" %s, looking every %.3g m; \"ecotone stats %s\" says why", biome,
              within, sighting->pitch, world);
}

static void search_for(eco_job *job, eco_world *world, const char *biome, eco_label label) {
    const eco_world_info *info = eco_world_describe(world);
    double usual = info->bounded ? (double)INFINITY : USUAL_RADIUS;
    eco_search search = {ECO_BIOME_LAYER, label,
                         job->positioned ? job->position[0] : info->area.x + info->area.width / 2,
                         job->positioned ? job->position[1] : info->area.z + info->area.depth / 2,
                         job->radius > 0 ? job->radius : usual};
    eco_sighting sighting;
    eco_listener listener = eco_progress_begin(job);
    bool searched = eco_world_locate(world, &search, &sighting, &listener);
    eco_progress_end(&listener);
    if (!searched) {
        return;
    }
    eco_name_world(job, info);
    json_object_update_new(
        job->result, json_pack("{s:o, s:[o, o], s:o, s:f, s:b}", "biome", eco_json_text(biome),
                               "from", eco_json_number(search.x), eco_json_number(search.z),
                               "radius", eco_json_number(search.radius), "pitch", sighting.pitch,
                               "found", sighting.found));
    if (!sighting.found) {
        report_none(job, info->name, biome, &search, &sighting);
        return;
    }
    json_object_update_new(job->result,
                           json_pack("{s:o, s:o, s:f}", "x", eco_json_number(sighting.x), "z",
                                     eco_json_number(sighting.z), "distance", sighting.distance));
    if (!job->json && job->quiet) {
        eco_job_print(job, "%.15g,%.15g", sighting.x, sighting.z);
    } else if (!job->json) {
        eco_job_print(job, "%s is at %.15g,%.15g (%.0f m away)", biome, sighting.x, sighting.z,
                      sighting.distance);
    }
}

static void run(eco_job *job) {
    if (!job->operands[1]) {
        eco_job_misuse(job, "locate needs a world and a biome: ecotone locate WORLD BIOME");
        return;
    }
    eco_world *world = eco_job_world(job, job->operands[0]);
    int label = world ? find_label(job, world, job->operands[1]) : -1;
    if (label >= 0) {
        search_for(job, world, job->operands[1], (eco_label)label);
    }
    eco_world_close(world);
}

const eco_command eco_locate_command = {
    .name = "locate",
    .operands = "WORLD BIOME",
    .most_operands = 2,
    .summary = "Find the nearest place of a biome",
    .details = "It fails if there is none. With --quiet it prints only X,Z, as\n"
               "\"ecotone explain --at\" takes it.",
    .options = ECO_OPTIONS(&eco_from_option, &eco_radius_option),
    .run = run};
