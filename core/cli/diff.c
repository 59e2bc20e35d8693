/* `ecotone diff`: what mods change in a world. */
#include "diff.h"

#include <string.h>

enum { DEFAULT_PIXELS = 1024, MOST_SHOWN = 20, MOST_KEYS_SHOWN = 4 };

/* ---- Text ------------------------------------------------------------------------------------ */

static const char *share_text(eco_job *job, const json_t *entry) {
    double percent = 100 * eco_json_real(entry, "share");
    return eco_job_format(job, "%6s%% %10.4g km²",
                          percent < 0.01 ? "<0.01" : eco_job_format(job, "%.2f", percent),
                          eco_json_real(entry, "area") / 1e6);
}

static void print_list(eco_job *job, const char *title, const json_t *entries, size_t most,
                       void (*print)(eco_job *job, const json_t *entry)) {
    size_t count = json_array_size(entries);
    if (count > 0) {
        eco_job_print(job, "%s", "");
        eco_job_print(job, "%s", title);
    }
    for (size_t i = 0; i < count && i < most; i++) {
        print(job, json_array_get(entries, i));
    }
    if (count > most) {
        eco_job_print(job, "  and %zu more, which --json lists", count - most);
    }
}

static void print_definition(eco_job *job, const json_t *entry) {
    const json_t *keys = json_object_get(entry, "keys");
    const char *detail = keys ? ""
                              : eco_job_format(job, "%s:%.0f", eco_json_get(entry, "file"),
                                               eco_json_real(entry, "line"));
    for (size_t i = 0; i < json_array_size(keys) && i <= MOST_KEYS_SHOWN; i++) {
        detail = eco_job_format(job, "%s%s%s", detail, i > 0 ? ", " : "",
                                i < MOST_KEYS_SHOWN ? json_string_value(json_array_get(keys, i))
                                                    : "...");
    }
    const char *name =
        eco_job_format(job, "%s.%s", eco_json_get(entry, "kind"), eco_json_get(entry, "name"));
    eco_job_print(job, "  %-8s %-24s %s", eco_json_get(entry, "change"), name, detail);
}

static const char *count_text(eco_job *job, const json_t *entry) {
    const char *text = eco_job_format(
        job, "%.0f -> %.0f %s", eco_json_real(entry, "before"), eco_json_real(entry, "after"),
        strcmp(eco_json_get(entry, "type"), "mesh") == 0 ? "faces" : eco_json_get(entry, "type"));
    json_t *changed = json_object_get(entry, "changed");
    if (changed) {
        text = eco_job_format(job, "%s: %.0f added, %.0f removed", text,
                              eco_json_real(entry, "added"), eco_json_real(entry, "removed"));
    }
    const char *attribute = NULL;
    json_t *count = NULL;
    json_object_foreach(changed, attribute, count) {
        if (json_number_value(count) > 0) {
            text = eco_job_format(job, "%s, %.0f changed in %s", text, json_number_value(count),
                                  attribute);
        }
    }
    return text;
}

static void print_layer(eco_job *job, const json_t *entry) {
    const char *amount = json_object_get(entry, "share")   ? share_text(job, entry)
                         : json_object_get(entry, "after") ? count_text(job, entry)
                                                           : "";
    eco_job_print(job, "  %-8s %-24s %s%s", eco_json_get(entry, "change"),
                  eco_json_get(entry, "name"), amount,
                  json_object_get(entry, "largest")
                      ? eco_job_format(job, ", by up to %.4g", eco_json_real(entry, "largest"))
                      : "");
}

static void print_transition(eco_job *job, const json_t *entry) {
    const char *from = eco_json_get(entry, "from");
    const char *names =
        eco_job_format(job, "%s%s%s", from, *from ? " -> " : "", eco_json_get(entry, "to"));
    eco_job_print(job, "  %-33s %s", names, share_text(job, entry));
}

static void print_summary(eco_job *job, const eco_grid *grid) {
    const json_t *result = job->result;
    const json_t *definitions = json_object_get(result, "definitions");
    const json_t *layers = json_object_get(result, "layers");
    const char *world = eco_json_get(result, "world");
    eco_job_print(job, "%s, seed %s: %.10g x %.10g m at %zu x %zu pixels", world, job->options.seed,
                  grid->area.width, grid->area.depth, grid->columns, grid->rows);
    print_list(job, "Definitions", definitions, MOST_SHOWN, print_definition);
    print_list(job, "Layers", layers, SIZE_MAX, print_layer);
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        print_list(job, eco_job_format(job, "In %s", eco_json_get(layer, "name")),
                   json_object_get(layer, "transitions"), MOST_SHOWN, print_transition);
    }
    eco_job_print(job, "%s", "");
    if (json_is_true(json_object_get(result, "new_world"))) {
        eco_job_print(job, "%s exists only in the mod, so all of it is new.", world);
    } else if (json_array_size(layers) > 0) {
        eco_job_print(job, "Something changes on %.2f%% of the area.",
                      100 * eco_json_real(result, "share"));
    } else if (json_is_true(json_object_get(result, "same_fingerprint"))) {
        eco_job_print(job, "Nothing changes in %s: %s.", world,
                      json_array_size(definitions) > 0 ? "it uses nothing that the mod changes"
                                                       : "the mod changes no definition");
    } else {
        eco_job_print(job,
                      "Nothing changes in this area at these pixels, though %s uses something "
                      "that the mod changes.",
                      world);
    }
    eco_job_print(job, "  %s", eco_json_get(result, "picture"));
}

/* ---- The two worlds -------------------------------------------------------------------------- */

static bool loads(const eco_sources *sources) {
    eco_report *unread = eco_need(eco_report_create());
    eco_registry_close(eco_registry_open(sources, unread));
    bool sound = eco_report_errors(unread) == 0;
    eco_report_destroy(unread);
    return sound;
}

/* The same command without the mods, and so without the settings that need them. */
static eco_options leave_out_mods(eco_job *job) {
    const eco_sources *all = &job->options.sources;
    eco_options before = job->options;
    eco_sources *sources = &before.sources;
    sources->mods = job->base.mods;
    sources->mod_count = job->base.mod_count;
    sources->settings = NULL;
    sources->setting_count = 0;
    for (size_t i = 0; i < all->setting_count; i++) {
        eco_job_append(job, &sources->settings, &sources->setting_count, all->settings[i]);
        if (!loads(sources)) {
            sources->setting_count--;
            eco_report_add(job->report, ECO_NOTE, ECO_NOWHERE,
                           "--set %s needs the mod, and counts as part of it", all->settings[i]);
        }
    }
    return before;
}

static bool open_before(eco_job *job, eco_comparison *self) {
    eco_options options = leave_out_mods(job);
    eco_registry *registries[] = {eco_registry_open(&options.sources, job->report),
                                  eco_registry_open(&job->options.sources, job->report)};
    if (eco_report_errors(job->report) == 0) {
        json_object_set_new(job->result, "definitions", eco_diff_definitions(job, registries));
        if (eco_get(eco_registry_definitions(registries[ECO_BEFORE], "worlds"),
                    options.sources.world)) {
            /* With one cache, what the mod leaves alone is worked out once. */
            self->worlds[ECO_BEFORE] =
                eco_world_reload(self->worlds[ECO_AFTER], &options, job->report);
        }
    }
    eco_registry_close(registries[ECO_BEFORE]);
    eco_registry_close(registries[ECO_AFTER]);
    if (eco_report_errors(job->report) > 0) {
        eco_report_add(job->report, ECO_NOTE, ECO_NOWHERE,
                       "that is without the mod; with it there is no mistake");
    }
    return eco_report_errors(job->report) == 0;
}

static void compare(eco_job *job, eco_comparison *self) {
    const eco_world *before = self->worlds[ECO_BEFORE];
    const eco_world_info *after = eco_world_describe(self->worlds[ECO_AFTER]);
    size_t cells = self->grid.columns * self->grid.rows;
    self->picture = eco_need(ECO_TAKE(job->arena, eco_color, cells));
    eco_listener listener = eco_progress_begin(job);
    self->listener = &listener;
    json_t *layers = eco_diff_layers(self);
    bool written = layers && eco_job_write_picture(
                                 job, self->worlds[ECO_AFTER], "diff",
                                 (eco_export){self->grid, .picture = self->picture}, &listener);
    eco_progress_end(&listener);
    self->listener = NULL;
    bool alike = before && strcmp(eco_world_describe(before)->fingerprint, after->fingerprint) == 0;
    json_object_update_new(
        job->result, json_pack("{s:o, s:b, s:b, s:b, s:f, s:o}", "world",
                               eco_json_text(after->name), "new_world", !before, "same_fingerprint",
                               alike, "changed", json_array_size(layers) > 0, "share",
                               (double)self->changed_cells / (double)cells, "layers", layers));
    if (written && !job->json && !job->quiet) {
        print_summary(job, &self->grid);
    }
}

static void run(eco_job *job) {
    eco_sources *sources = &job->options.sources;
    if (sources->mod_count == 0) {
        eco_job_misuse(job, "diff needs a mod to compare the world with and without: --mod DIR");
        return;
    }
    for (size_t i = 0; i < job->base.mod_count; i++) {
        eco_job_append(job, &sources->mods, &sources->mod_count, job->base.mods[i]);
    }
    eco_comparison self = {job, {NULL, eco_job_world(job, job->operands[0])}};
    if (!self.worlds[ECO_AFTER]) {
        return;
    }
    eco_job_default_pixels(job, DEFAULT_PIXELS);
    self.grid = eco_job_grid(job, eco_world_describe(self.worlds[ECO_AFTER]));
    if (eco_check_grid(&self.grid, job->report) && open_before(job, &self)) {
        compare(job, &self);
    }
    eco_world_close(self.worlds[ECO_BEFORE]);
    eco_world_close(self.worlds[ECO_AFTER]);
}

static const char *read_base(eco_job *job, const char *value) {
    eco_job_append(job, &job->base.mods, &job->base.mod_count, value);
    return NULL;
}

static const eco_option base_option = {"--base", NULL, "DIR",
                                       "Load a mod on both sides; repeatable", read_base};

const eco_command eco_diff_command = {
    .name = "diff",
    .operands = "[WORLD] --mod DIR",
    .most_operands = 1,
    .summary = "Show and draw what a mod changes",
    .details = "It compares the world with every --mod against the world with none of them, and\n"
               "writes diff.png: the map, dimmed where nothing changed. Here the defaults are\n"
               "--pixels 1024 and -o out/WORLD-diff.",
    .options = ECO_OPTIONS(&base_option, &eco_pixels_option, &eco_area_option, &eco_output_option),
    .run = run};
