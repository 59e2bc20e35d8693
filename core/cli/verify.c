/* `ecotone verify-stage`: finds worlds to try a stage in, and says how it fared. */
#include "verify.h"

#include <stdio.h>
#include <string.h>

/* Enough for a world that is there only to feed a stage. */
enum { HOST_SITES = 128 };

typedef struct session {
    eco_job *job;
    const eco_registry *registry;
    const eco_stage_entry *entry;
    eco_sources typed;
    eco_listener listener;
    json_t *steps;
} session;

static void note_step(void *context, const eco_verdict *verdict) {
    session *self = context;
    json_t *step = json_pack("{s:o, s:o, s:I, s:s, s:I, s:b}", "world",
                             eco_json_text(self->job->options.sources.world), "name",
                             eco_json_text(verdict->name), "step", (json_int_t)verdict->step,
                             "kind", eco_stage_kind_name(verdict->kind), "compared",
                             (json_int_t)verdict->compared, "passed", verdict->passed);
    if (verdict->fault) {
        json_object_update_new(step, json_pack("{s:s, s:o, s:f, s:f}", "fault", verdict->fault,
                                               "output", eco_json_text(verdict->output), "x",
                                               verdict->x, "z", verdict->z));
    }
    json_array_append_new(self->steps, step);
}

/* ---- Settings -------------------------------------------------------------------------------- */

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* "PARAM=VALUE" if a setting is that or "NAME.PARAM=VALUE" for the stage under trial; else NULL. */
static const char *own_setting(const session *self, const char *setting) {
    const eco_stage *stage = self->entry->stage;
    if (starts_with(setting, eco_job_format(self->job, "%s.", stage->name))) {
        setting += strlen(stage->name) + 1;
    }
    const char *key = eco_job_format(self->job, "%.*s", (int)strcspn(setting, ".="), setting);
    for (const eco_param *param = stage->params; param && param->name; param++) {
        if (strcmp(param->name, key) == 0) {
            return setting;
        }
    }
    return NULL;
}

/* Starts the job's settings anew with those that were typed, but for the stage's own. */
static void set_others(const session *self, const eco_value *world, bool is_host) {
    eco_job *job = self->job;
    job->options.sources.world = world->key;
    job->options.sources.setting_count = 0;
    job->options.sources.settings = NULL;
    if (is_host && !job->operands[1] && eco_get(eco_get(world, "sites"), "grid")) {
        eco_job_set(job, eco_job_format(job, "worlds.%s.sites.grid=%d", world->key, HOST_SITES));
    }
    for (size_t i = 0; i < self->typed.setting_count; i++) {
        if (!own_setting(self, self->typed.settings[i])) {
            eco_job_set(job, self->typed.settings[i]);
        }
    }
}

/* Gives one use of the stage its own settings, which then are no longer made up. */
static void set_own(const session *self, const char *use, json_t *made_up) {
    eco_job *job = self->job;
    for (size_t i = 0; i < self->typed.setting_count; i++) {
        const char *own = own_setting(self, self->typed.settings[i]);
        if (own) {
            eco_job_set(job, eco_job_format(job, "worlds.%s.stages.%s.with.%s",
                                            job->options.sources.world, use, own));
            json_object_del(made_up, eco_job_format(job, "%.*s", (int)strcspn(own, "="), own));
        }
    }
}

/* Only a world's full path can change which worlds use a stage; other settings need a world. */
static eco_registry *open_registry(eco_job *job, const eco_sources *typed) {
    job->options.sources.setting_count = 0;
    job->options.sources.settings = NULL;
    for (size_t i = 0; i < typed->setting_count; i++) {
        if (starts_with(typed->settings[i], "worlds.") ||
            starts_with(typed->settings[i], "patch.")) {
            eco_job_set(job, typed->settings[i]);
        }
    }
    return eco_registry_open(&job->options.sources, job->report);
}

/* ---- Where to try it ------------------------------------------------------------------------- */

static bool failed(const session *self) {
    return eco_report_errors(self->job->report) > 0;
}

static void verify(session *self) {
    eco_verify_stage(&self->job->options, self->entry->stage->name, note_step, self,
                     &self->listener);
}

static void verify_in_place(session *self, const eco_value *world) {
    const eco_value *stages = eco_get(world, "stages");
    set_others(self, world, false);
    bool used = false;
    for (size_t i = 0; i < eco_count(stages); i++) {
        const char *use = eco_text(stages->items[i], "use");
        if (use && strcmp(use, self->entry->stage->name) == 0) {
            set_own(self, eco_use_name(stages->items[i]), NULL);
            used = true;
        }
    }
    if (used) {
        verify(self);
    }
}

static void verify_export(session *self, const eco_value *world) {
    set_others(self, world, true);
    eco_verdict verdict = {self->entry->stage->name, 1, ECO_STAGE_EXPORT};
    verdict.compared = eco_verify_export(self->job, self->entry, world->key, &self->listener);
    verdict.passed = !failed(self);
    note_step(self, &verdict);
}

/* False if the world cannot feed the stage. */
static bool verify_added(session *self, const eco_value *world) {
    eco_job *job = self->job;
    eco_trial trial = {self->registry, self->entry->stage, world, json_object()};
    set_others(self, world, true);
    bool arranged = eco_trial_arrange(job, &trial);
    if (arranged && !failed(self)) {
        set_own(self, ECO_TRIAL_NAME, trial.made_up);
        json_object_set(job->result, "made_up", trial.made_up);
        verify(self);
    }
    if (trial.file) {
        (void)remove(trial.file);
    }
    json_decref(trial.made_up);
    return arranged;
}

static void advise(session *self) {
    const json_t *last = json_array_get(self->steps, json_array_size(self->steps) - 1);
    if (failed(self) && !json_object_get(last, "fault")) {
        eco_report_add(self->job->report, ECO_NOTE, ECO_NOWHERE,
                       "\"%s\" was tried in a world that does not use it: give it parameters with "
                       "--set PARAM=VALUE, name another world, or load a mod whose world uses it",
                       self->entry->stage->name);
    }
}

static void verify_everywhere(session *self, const eco_value *worlds, const eco_value *first) {
    size_t count = self->job->operands[1] ? 0 : worlds->count;
    if (self->entry->stage->kind == ECO_STAGE_EXPORT) {
        verify_export(self, first);
        return;
    }
    verify_in_place(self, first);
    for (size_t i = 0; i < count && !failed(self); i++) {
        if (worlds->items[i] != first) {
            verify_in_place(self, worlds->items[i]);
        }
    }
    if (failed(self) || json_array_size(self->steps) > 0) {
        return;
    }
    bool tried = verify_added(self, first);
    for (size_t i = 0; i < count && !tried && !failed(self); i++) {
        tried = verify_added(self, worlds->items[i]);
    }
    if (!tried && !failed(self)) {
        eco_error(self->job->report, ECO_NOWHERE, "%s layers of all the types that \"%s\" reads",
                  count > 0 ? "no world has" : "that world does not have",
                  self->entry->stage->name);
    }
    advise(self);
}

/* ---- The command ----------------------------------------------------------------------------- */

static const eco_stage_entry *find_stage(eco_job *job, const eco_registry *registry) {
    eco_guess guess = {.typed = job->operands[0]};
    for (size_t i = 0; eco_registry_stage(registry, i); i++) {
        const eco_stage_entry *entry = eco_registry_stage(registry, i);
        if (strcmp(entry->stage->name, guess.typed) == 0) {
            return entry;
        }
        eco_guess_offer(&guess, entry->stage->name);
    }
    eco_error(job->report, ECO_NOWHERE, "unknown stage \"%s\"%s", guess.typed,
              guess.best ? guess.hint : ": load its plugin with --plugins, or its mod with --mod");
    return NULL;
}

static void print_made_up(eco_job *job) {
    json_t *made_up = json_object_get(job->result, "made_up");
    if (made_up) {
        eco_job_print(job, "%s was added to the end of %s, as \"" ECO_TRIAL_NAME "\"",
                      job->operands[0], job->options.sources.world);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(made_up, key, value) {
        char text[120] = "";
        size_t length = json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY);
        eco_job_print(job, "  made up %s: %s", key, length < sizeof text ? text : "...");
    }
}

static void print_steps(const session *self) {
    eco_job *job = self->job;
    print_made_up(job);
    for (size_t i = 0; i < json_array_size(self->steps); i++) {
        const json_t *step = json_array_get(self->steps, i);
        json_int_t number = json_integer_value(json_object_get(step, "step"));
        json_int_t compared = json_integer_value(json_object_get(step, "compared"));
        bool passed = json_is_true(json_object_get(step, "passed"));
        const char *where = eco_job_format(
            job, "%s: %s%s", eco_json_get(step, "world"), eco_json_get(step, "name"),
            self->entry->stage->next ? eco_job_format(job, ", step %d", (int)number) : "");
        const char *unit = self->entry->stage->kind == ECO_STAGE_EXPORT ? "bytes" : "values";
        eco_job_print(job, "%-6s %-32s %-8s%s", passed ? "ok" : "FAILED", where,
                      eco_json_get(step, "kind"),
                      passed ? eco_job_format(job, "%10lld %s compared", compared, unit) : "");
    }
    if (!failed(self)) {
        eco_job_print(job, "%s passes: its results were the same however it was run",
                      job->operands[0]);
    }
}

static void warn_of_silence(const session *self) {
    json_int_t compared = 0;
    for (size_t i = 0; i < json_array_size(self->steps); i++) {
        compared += json_integer_value(json_object_get(json_array_get(self->steps, i), "compared"));
    }
    if (compared == 0 && !failed(self)) {
        eco_report_add(self->job->report, ECO_WARNING, ECO_NOWHERE,
                       "\"%s\" wrote nothing where it was tried: try another seed or world",
                       self->entry->stage->name);
    }
}

static void run(eco_job *job) {
    if (!job->operands[0]) {
        eco_job_misuse(job, "verify-stage needs the NAME of a stage, from \"ecotone list stages\"");
        return;
    }
    session self = {job, .typed = job->options.sources};
    eco_registry *registry = open_registry(job, &self.typed);
    self.registry = registry;
    self.entry = failed(&self) ? NULL : find_stage(job, registry);
    const eco_value *worlds = self.entry ? eco_registry_definitions(registry, "worlds") : NULL;
    const eco_value *first =
        eco_get(worlds, job->operands[1] ? job->operands[1] : ECO_DEFAULT_WORLD);
    if (worlds && first) {
        self.steps = json_array();
        self.listener = eco_progress_begin(job);
        verify_everywhere(&self, worlds, first);
        eco_progress_end(&self.listener);
        warn_of_silence(&self);
        if (!job->json && !job->quiet) {
            print_steps(&self);
        }
        json_object_set_new(job->result, "stage", eco_json_text(job->operands[0]));
        json_object_set_new(job->result, "steps", self.steps);
    } else if (worlds) {
        /* For the message that names the nearest world. */
        eco_world_close(eco_job_world(job, job->operands[1]));
    }
    eco_registry_close(registry);
}

const eco_command eco_verify_command = {
    .name = "verify-stage",
    .operands = "NAME [WORLD]",
    .most_operands = 2,
    .summary = "Check that a stage's results depend only on the seed and the position",
    .details =
        "It runs the stage again, in another order, in other batches, on other memory and on\n"
        "several threads, wherever a world uses it, or only in WORLD. A stage that is not\n"
        "used is added to a world, with made-up inputs. --set PARAM=VALUE sets the stage's\n"
        "own parameters. An export is written three times, and its files are compared.",
    .run = run};
