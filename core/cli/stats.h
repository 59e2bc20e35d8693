/* The parts of `ecotone stats`. Each adds to the job's result, from which the text is printed. */
#ifndef ECO_CLI_STATS_H
#define ECO_CLI_STATS_H

#include "findings.h"

typedef struct eco_census {
    eco_job *job;
    eco_world *world;
    const eco_listener *listener;
    eco_grid grid;
    const eco_labels *biomes;
    eco_label *map;   /* the biome of each pixel */
    size_t *pixels;   /* by biome */
    json_t *findings; /* those that are alike, merged, by a key of their own */
    json_t *absences; /* by biome that never appears: its findings and what covers it */
    size_t first;     /* the pixel at which the batch in hand starts */
    eco_batch batch;
} eco_census;

/* Gathers what the stages say of absent biomes, of tables' densities and of their gaps. */
bool eco_gather_findings(eco_census *census);
/* The biomes that never appear, each with why. */
json_t *eco_list_absences(const eco_census *census);
/* The merged findings of a topic about a layer. */
json_t *eco_findings_about(const eco_census *census, const char *topic, const char *layer);
/* What was asked for, placed and rejected in each scattered layer; NULL if a request fails. */
json_t *eco_count_scattered(const eco_census *census);
void eco_print_stats(eco_job *job);

ECO_INLINE double eco_census_share(const eco_census *census, double pixels) {
    return pixels / ((double)census->grid.columns * (double)census->grid.rows);
}

ECO_INLINE double eco_census_hectares(const eco_census *census, double pixels) {
    return eco_census_share(census, pixels) * census->grid.area.width * census->grid.area.depth /
           1e4;
}

/* Orders an array of objects by the number under `key`, greatest first. Ties keep their order. */
void eco_json_rank(eco_job *job, json_t *entries, const char *key);

#endif
