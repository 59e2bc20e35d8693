/* Asks the stages about every pixel, and merges the findings that are alike. */
#include "stats.h"

#include <string.h>

enum { BLOCK_PIXELS = 16384 };

static bool is_absent(const eco_census *census, const char *biome) {
    int label = eco_label_find(census->biomes, biome);
    return label < 0 || census->pixels[label] == 0;
}

static size_t count_positions(const eco_census *census, const eco_finding *finding) {
    uint32_t count = 0;
    for (size_t i = 0; finding->mask && i < census->batch.count; i++) {
        count += finding->mask[i];
    }
    return finding->mask || finding->general ? count : 1;
}

static json_t *absence_of(const eco_census *census, const char *biome) {
    if (!json_object_get(census->absences, biome)) {
        json_object_set_new(
            census->absences, biome,
            json_pack("{s:o, s:{}, s:[]}", "name", eco_json_text(biome), "covered_by", "findings"));
    }
    return json_object_get(census->absences, biome);
}

/* A biome that a stage chose has been lost again further down, maybe with a finding of its own. So
 * covers are kept by stage, and the stage where it had most room counts. */
static void add_covers(const eco_census *census, const eco_finding *finding) {
    json_t *stages = json_object_get(absence_of(census, finding->subject), "covered_by");
    if (!json_object_get(stages, finding->stage)) {
        json_object_set_new(stages, finding->stage, json_object());
    }
    eco_arena *arena = census->job->arena;
    eco_mark mark = eco_arena_mark(arena);
    size_t *counts = eco_need(ECO_CLEAR(arena, size_t, census->biomes->count));
    for (size_t i = 0; i < census->batch.count; i++) {
        counts[census->map[census->first + i]] +=
            finding->mask ? finding->mask[i] : i == finding->position;
    }
    for (size_t i = 0; i < census->biomes->count; i++) {
        if (counts[i] > 0) {
            eco_json_add(json_object_get(stages, finding->stage), census->biomes->names[i],
                         counts[i]);
        }
    }
    eco_arena_rewind(arena, mark);
}

/* A biome may have several conditions, one to a layer, and a table several gaps. */
static const char *key_of(eco_job *job, const eco_finding *finding) {
    const eco_fact *fact = &finding->facts[0];
    const char *which =
        fact->name && fact->text && strcmp(fact->name, "layer") == 0 ? fact->text : "";
    return eco_job_format(job, "%s\n%s\n%s\n%s\n%s\n%s", finding->stage, finding->topic,
                          finding->subject, finding->verdict, finding->rule,
                          strcmp(finding->topic, "gap") == 0 ? finding->reason : which);
}

/* The nearest miss speaks for them all. */
static void merge(const eco_census *census, const eco_finding *finding, bool of_biome) {
    const char *key = key_of(census->job, finding);
    json_t *entry = json_object_get(census->findings, key);
    if (!entry) {
        entry = json_object();
        json_object_set_new_nocheck(census->findings, key, entry);
        if (of_biome) {
            json_array_append(json_object_get(absence_of(census, finding->subject), "findings"),
                              entry);
        }
    }
    bool placed = json_object_get(entry, "x") != NULL;
    if (json_object_size(entry) == 0 ||
        (!finding->general &&
         (!placed || finding->shortfall < eco_json_real(entry, "shortfall")))) {
        json_object_update_new(entry, eco_json_finding(finding));
        json_object_set_new(entry, "eligible", json_boolean(finding->eligible));
        if (!finding->general) {
            json_object_update_new(entry,
                                   json_pack("{s:f, s:f, s:o}", "x",
                                             eco_batch_x(&census->batch, finding->position), "z",
                                             eco_batch_z(&census->batch, finding->position),
                                             "shortfall", eco_json_number(finding->shortfall)));
        }
    }
    eco_json_add(entry, "pixels", count_positions(census, finding));
    json_object_set_new(entry, "share",
                        json_real(eco_census_share(census, eco_json_real(entry, "pixels"))));
}

static void hear(void *context, const eco_finding *finding) {
    const eco_census *census = context;
    bool of_biome = strcmp(finding->topic, "biome") == 0;
    if (of_biome && !is_absent(census, finding->subject)) {
        return;
    }
    eco_mark mark = eco_arena_mark(census->job->arena);
    merge(census, finding, of_biome);
    if (of_biome && finding->eligible && !finding->general) {
        add_covers(census, finding);
    }
    eco_arena_rewind(census->job->arena, mark);
}

bool eco_gather_findings(eco_census *census) {
    static const char *const topics[] = {"gap", "biome", "density"};
    const eco_grid *grid = &census->grid;
    eco_batch all;
    if (!eco_grid_batch(grid, census->job->arena, &all)) {
        return eco_out_of_memory(census->job->report);
    }
    size_t later_topics = 1;
    for (size_t i = 0; i < census->biomes->count; i++) {
        if (census->pixels[i] == 0) {
            absence_of(census, census->biomes->names[i]);
            later_topics = 2;
        }
    }
    size_t step = BLOCK_PIXELS / (grid->columns + 1) + 1;
    bool sound = true;
    for (size_t row = 0; sound && row < grid->rows; row += step) {
        size_t rows = grid->rows - row < step ? grid->rows - row : step;
        census->first = row * grid->columns;
        census->batch = eco_batch_grid(grid->columns, all.column_x, rows, all.row_z + row);
        /* What holds of the definitions need be heard only once. */
        eco_question question = {census->batch, hear, census, topics,
                                 row == 0 ? ECO_COUNT(topics) : later_topics};
        sound = eco_world_explain(census->world, &question, census->listener);
    }
    return sound;
}

json_t *eco_findings_about(const eco_census *census, const char *topic, const char *layer) {
    json_t *chosen = json_array();
    const char *key = NULL;
    json_t *finding = NULL;
    json_object_foreach(census->findings, key, finding) {
        if (strcmp(eco_json_get(finding, "topic"), topic) == 0 &&
            strcmp(eco_json_get(finding, "layer"), layer) == 0) {
            json_array_append(chosen, finding);
        }
    }
    return chosen;
}

static json_t *list_covers(const eco_census *census, json_t *stages) {
    json_t *widest = json_array();
    double most = 0;
    const char *stage = NULL;
    json_t *counts = NULL;
    json_object_foreach(stages, stage, counts) {
        json_t *covers = json_array();
        double sum = 0;
        const char *name = NULL;
        json_t *pixels = NULL;
        json_object_foreach(counts, name, pixels) {
            sum += json_number_value(pixels);
            json_array_append_new(
                covers, json_pack("{s:s, s:O, s:f}", "name", name, "pixels", pixels, "share",
                                  eco_census_share(census, json_number_value(pixels))));
        }
        json_decref(sum > most ? widest : covers);
        widest = sum > most ? covers : widest;
        most = sum > most ? sum : most;
    }
    eco_json_rank(census->job, widest, "pixels");
    return widest;
}

json_t *eco_list_absences(const eco_census *census) {
    json_t *absences = json_array();
    const char *name = NULL;
    json_t *absence = NULL;
    json_object_foreach(census->absences, name, absence) {
        json_object_set_new(absence, "covered_by",
                            list_covers(census, json_object_get(absence, "covered_by")));
        json_array_append(absences, absence);
    }
    return absences;
}
