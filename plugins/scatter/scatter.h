/* Scattering happens in three parts, each blind to the next: places.c finds the positions, choice.c
 * decides what stands on each, and stage.c emits them. */
#ifndef SCATTER_H
#define SCATTER_H

#include "pattern.h"

#include "common/groves.h"

extern const eco_kind eco_species_kind;
extern const eco_kind eco_trees_kind;
extern const eco_kind eco_biome_tables_kind;
extern const eco_stage eco_scatter_stage;

enum { HEIGHT, BIOME, WATER, WATER_LEVEL };

/* Why a position stays empty, in the sorted order of the names. */
#define ECO_CAUSES "clearance height inland shore slope spacing water"
typedef enum eco_cause {
    ECO_CLEARANCE,
    ECO_WRONG_HEIGHT,
    ECO_INLAND,
    ECO_SHORE,
    ECO_SLOPE,
    ECO_SPACING,
    ECO_IN_WATER,
    ECO_PLACED
} eco_cause;

/* One species in one table. A limit that was not given is infinite. */
typedef struct eco_species_rule {
    const char *name;
    eco_label species;
    uint64_t stream; /* from the name alone */
    float pace;      /* 1 over its weight, or infinite if it never stands */
    float min_height;
    float max_height;
    float max_water_depth;
    float avoids_water_below;
    float water_proximity_height;
    float max_water_distance;
    float water_affinity;
} eco_species_rule;

typedef struct eco_table {
    eco_pattern pattern;
    double density; /* per m² */
    double clustering;
    eco_noise groves;
    float max_slope;
    double scale[2];
    size_t rule_count;
    eco_species_rule *rules;
} eco_table;

/* The table that a biome gets, even if it places nothing. */
typedef struct eco_table_use {
    const char *name;
    const eco_value *written; /* NULL if it gets none */
    bool by_default;
} eco_table_use;

typedef struct eco_clearance {
    int input;
    double distance;
} eco_clearance;

typedef struct eco_scatter {
    size_t table_count; /* those that place anything */
    eco_table *tables;
    int *table_of;       /* by biome label; -1 for none */
    eco_table_use *uses; /* by biome label */
    size_t clearance_count;
    eco_clearance *clearances;
    int water_distance; /* the input, or -1 if no species asks */
    eco_extent extent;
    eco_supply supply;
    uint64_t end;                     /* the latest of the patterns' */
    double spacings[ECO_MOST_LEVELS]; /* the greatest among the patterns that reach each level */
    double conflict_reach; /* the second greatest: no two tables' points conflict beyond it */
} eco_scatter;

/* A table's `clustering`, from 0 to 1, and its pattern's points per m² before groves thin them. */
double eco_table_clustering(const eco_value *table);
double eco_table_pattern_density(const eco_value *table);
bool eco_read_tables(eco_setup *setup, eco_scatter *scatter);

typedef struct eco_site {
    eco_spot spot;
    const eco_table *table;
    eco_label biome;
    eco_cause cause;
    /* Once chosen: */
    float height;
    eco_label species;
} eco_site;

/* The positions in the call's area, table by table. Those that lose to another table's have
 * ECO_SPACING. */
eco_site *eco_find_sites(eco_call *call, const eco_scatter *scatter, size_t *count);
/* Gives each its height, and a species or the cause of having none. */
bool eco_choose_species(eco_call *call, const eco_scatter *scatter, eco_site *sites, size_t count);

bool eco_explain_scatter(eco_call *call, const void *context);

/* The world's bounds, if there are no trees beyond them; else NULL. */
ECO_INLINE const eco_area *eco_planted_bounds(const eco_scatter *scatter) {
    return scatter->extent.bounded && !scatter->extent.wraps ? &scatter->extent.area : NULL;
}

/* A batch of the sites' positions, in metres. False when out of memory. */
bool eco_sites_batch(const eco_site *sites, size_t count, eco_arena *arena, eco_batch *batch);

#endif
