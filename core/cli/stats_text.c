/* Prints the result of `ecotone stats` for a terminal. */
#include "stats.h"

#include <string.h>

enum { MOST_COVERS_SHOWN = 6 };

/* A share that is neither none nor all never reads as either. */
static const char *percent(eco_job *job, double share) {
    if (share > 0 && share < 0.0001) {
        return "<0.01%";
    }
    return share < 1 && share > 0.9999 ? ">99.99%" : eco_job_format(job, "%.2f%%", 100 * share);
}

static void print_biomes(eco_job *job, const json_t *biomes) {
    int width = eco_widest(biomes, "name", (int)strlen("biome"));
    eco_job_print(job, "%s", "");
    eco_job_print(job, "  %-*s %8s %11s", width, "biome", "share", "hectares");
    for (size_t i = 0; i < json_array_size(biomes); i++) {
        const json_t *biome = json_array_get(biomes, i);
        if (eco_json_real(biome, "pixels") > 0) {
            eco_job_print(job, "  %-*s %8s %11.2f", width, eco_json_get(biome, "name"),
                          percent(job, eco_json_real(biome, "share")),
                          eco_json_real(biome, "hectares"));
        }
    }
}

static const char *describe_covers(eco_job *job, const json_t *covers) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(covers); i++) {
        total += eco_json_real(json_array_get(covers, i), "share");
    }
    const char *text = eco_job_format(job, "it could have %s of the area, but that is covered by",
                                      percent(job, total));
    for (size_t i = 0; i < json_array_size(covers) && i < MOST_COVERS_SHOWN; i++) {
        const json_t *cover = json_array_get(covers, i);
        text =
            eco_job_format(job, "%s%s %s (%s)", text, i > 0 ? "," : "", eco_json_get(cover, "name"),
                           percent(job, eco_json_real(cover, "share") / total));
    }
    return json_array_size(covers) > MOST_COVERS_SHOWN ? eco_job_format(job, "%s and others", text)
                                                       : text;
}

static bool has_rule(const json_t *finding, const char *rule) {
    return strcmp(eco_json_get(finding, "rule"), rule) == 0;
}

/* How much a finding does to account for an absence, from least to most. */
typedef enum bearing { NONE, PARTLY, LAST_HURDLE, TOO_FAR, EVERYWHERE, BEATEN } bearing;

static bearing bearing_of(const json_t *finding) {
    if (json_is_true(json_object_get(finding, "eligible"))) {
        return strcmp(eco_json_get(finding, "verdict"), "won") == 0 ? NONE : BEATEN;
    }
    if (eco_json_real(finding, "share") == 1 || !json_object_get(finding, "x")) {
        return has_rule(finding, "distance") ? TOO_FAR : EVERYWHERE;
    }
    return has_rule(finding, "suits") ? LAST_HURDLE : PARTLY;
}

static void print_cause(eco_job *job, const json_t *finding) {
    const char *text = eco_finding_text(job, finding);
    if (!json_object_get(finding, "x")) {
        eco_job_print(job, "  %s", text);
        return;
    }
    eco_job_print(job, "  on %s of the area; %s %.15g,%.15g: %s",
                  percent(job, eco_json_real(finding, "share")),
                  eco_json_real(finding, "shortfall") > 0 ? "the nearest miss is at" : "as at",
                  eco_json_real(finding, "x"), eco_json_real(finding, "z"), text);
}

static void print_absence(eco_job *job, const json_t *absence) {
    static const char *const summaries[] = {
        "no stage chooses it here",
        "its conditions never hold together",
        "its `suits` declines wherever its other conditions hold",
        "another biome is always nearer",
        "one condition never holds",
        "it is always beaten"};
    const json_t *covers = json_object_get(absence, "covered_by");
    const json_t *findings = json_object_get(absence, "findings");
    bearing most = NONE;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        bearing own = bearing_of(json_array_get(findings, i));
        most = own > most ? own : most;
    }
    bool covered = json_array_size(covers) > 0;
    eco_job_print(job, "%s never appears: %s", eco_json_get(absence, "name"),
                  covered ? describe_covers(job, covers) : summaries[most]);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (bearing_of(json_array_get(findings, i)) == (covered ? BEATEN : most)) {
            print_cause(job, json_array_get(findings, i));
        }
    }
}

/* "oak 12, pine 7". */
static const char *list_counts(eco_job *job, const json_t *account, const char *key) {
    const char *text = "";
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach(json_object_get(account, key), name, count) {
        text = eco_job_format(job, "%s%s%s %.0f", text, *text ? ", " : "", name,
                              json_number_value(count));
    }
    return text;
}

static void print_account(eco_job *job, const json_t *account, const char *name,
                          const int *widths) {
    eco_job_print(job, "  %-*s  %-*s %10.0f %9.0f %9.0f  %s", widths[0], name, widths[1],
                  eco_json_get(account, "table"), eco_json_real(account, "nominal"),
                  eco_json_real(account, "asked"), eco_json_real(account, "placed"),
                  list_counts(job, account, "rejected"));
}

static void print_scattered(eco_job *job, const json_t *layer) {
    const json_t *biomes = json_object_get(layer, "biomes");
    const json_t *gaps = json_object_get(layer, "gaps");
    double asked = eco_json_real(layer, "asked");
    double placed = eco_json_real(layer, "placed");
    int widths[] = {eco_widest(biomes, "name", (int)strlen("biome")),
                    eco_widest(biomes, "table", (int)strlen("table"))};
    eco_job_print(job, "%s", "");
    eco_job_print(job, "%s: %.0f asked for, %.0f placed, %.0f rejected",
                  eco_json_get(layer, "layer"), asked, placed, asked - placed);
    if (json_array_size(biomes) > 0) {
        eco_job_print(job, "  %-*s  %-*s %10s %9s %9s  rejected by", widths[0], "biome", widths[1],
                      "table", "by density", "asked", "placed");
        for (size_t i = 0; i < json_array_size(biomes); i++) {
            const json_t *biome = json_array_get(biomes, i);
            print_account(job, biome, eco_json_get(biome, "name"), widths);
        }
        print_account(job, layer, "all", widths);
        eco_job_print(job, "  placed by species: %s", list_counts(job, layer, "species"));
    }
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const json_t *gap = json_array_get(gaps, i);
        eco_job_print(job, "  in the table %s, on %s of the area, %s", eco_json_get(gap, "subject"),
                      percent(job, eco_json_real(gap, "share")), eco_finding_text(job, gap));
    }
}

void eco_print_stats(eco_job *job) {
    const json_t *result = job->result;
    const json_t *absent = json_object_get(result, "absent");
    const json_t *scattered = json_object_get(result, "scattered");
    eco_job_print(job, "%s, seed %s: %.10g x %.10g m from %.10g,%.10g, at %.0f x %.0f pixels",
                  eco_json_get(result, "world"), eco_json_get(result, "seed"),
                  eco_json_real_at(result, "area", 2), eco_json_real_at(result, "area", 3),
                  eco_json_real_at(result, "area", 0), eco_json_real_at(result, "area", 1),
                  eco_json_real_at(result, "pixels", 0), eco_json_real_at(result, "pixels", 1));
    print_biomes(job, json_object_get(result, "biomes"));
    for (size_t i = 0; i < json_array_size(absent); i++) {
        eco_job_print(job, "%s", "");
        print_absence(job, json_array_get(absent, i));
    }
    for (size_t i = 0; i < json_array_size(scattered); i++) {
        print_scattered(job, json_array_get(scattered, i));
    }
}
