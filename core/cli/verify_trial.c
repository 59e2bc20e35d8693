/* Makes up the inputs and the required parameters of a stage that no world uses. */
#include "generated.h"
#include "verify.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *eco_temporary_pattern(eco_job *job) {
    const char *folder = getenv("TMPDIR");
    return eco_job_format(job, "%s/ecotone-XXXXXX", folder && *folder ? folder : "/tmp");
}

/* ---- Parameters ------------------------------------------------------------------------------ */

/* 2, which unlike 0 and 1 seldom hides an effect, if the range allows; else a number close by. */
static double within(const eco_param *param) {
    eco_limits limits = eco_param_limits(param);
    double low = limits.ends[0];
    double high = limits.ends[1];
    if (low < 2 && high > 2) {
        return 2;
    }
    double step = fmin(1, (high - low) / 2);
    return low >= 2 ? low + step : high - step;
}

/* The one kind of file that can be guessed at: a small grid of heights, in ESRI's text format. */
static json_t *make_up_file(eco_job *job, eco_trial *trial) {
    static const char grid[] = "ncols 4\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 100\n"
                               "-20 35 80 10\n15 240 130 -5\n-40 60 25 -30\n";
    if (!trial->file) {
        char *path = eco_job_format(job, "%s.asc", eco_temporary_pattern(job));
        int file = mkstemps(path, (int)strlen(".asc"));
        if (file < 0 || dprintf(file, "%s", grid) < 0) {
            eco_error(job->report, ECO_NOWHERE, "cannot write %s: %s", path, strerror(errno));
        }
        if (file >= 0) {
            close(file);
        }
        trial->file = path;
    }
    return eco_json_text(trial->file);
}

static const char *any_name(const eco_trial *trial, const char *kind) {
    const eco_value *known = kind ? eco_registry_definitions(trial->registry, kind) : NULL;
    return known && known->count > 0 ? known->items[0]->key : "height";
}

static json_t *make_up_record(eco_job *job, eco_trial *trial, const eco_param *fields);

static json_t *make_up(eco_job *job, eco_trial *trial, const eco_param *param) {
    switch (param->type) {
    case ECO_INTEGER:
        return json_integer((json_int_t)within(param));
    case ECO_BOOLEAN:
        return json_true();
    case ECO_TEXT:
    case ECO_REFERENCE:
        return eco_json_text(any_name(trial, param->kind));
    case ECO_CHOICE:
        return json_stringn(param->choices, strcspn(param->choices, " "));
    case ECO_COLOR:
        return json_string("#808080");
    case ECO_FILE:
        return make_up_file(job, trial);
    case ECO_FUNCTION:
        return json_string("noise('" ECO_TRIAL_NAME "', 300)");
    case ECO_LIST: {
        json_t *items = json_array();
        for (int i = (int)within(param); i > 0; i--) {
            json_array_append_new(items, make_up(job, trial, param->item));
        }
        return items;
    }
    case ECO_MAP:
        return json_pack("{s:o}", any_name(trial, param->kind), make_up(job, trial, param->item));
    case ECO_RECORD:
        return make_up_record(job, trial, param->fields);
    case ECO_EITHER:
        return make_up(job, trial, param->fields);
    default:
        return json_real(within(param));
    }
}

static json_t *make_up_record(eco_job *job, eco_trial *trial, const eco_param *fields) {
    json_t *record = json_object();
    for (const eco_param *field = fields; field && field->name; field++) {
        if (field->flags & ECO_REQUIRED) {
            json_object_set_new(record, field->name, make_up(job, trial, field));
        }
    }
    return record;
}

/* ---- Inputs ---------------------------------------------------------------------------------- */

static bool is_own_output(const eco_stage *first, const eco_stage *reader, const char *name) {
    for (const eco_stage *step = first; step != reader; step = step->next) {
        for (const eco_port *port = step->outputs; port && port->name; port++) {
            if (strcmp(port->name, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

typedef struct host {
    eco_world *world;
    const char *last; /* the name of its last stage */
    eco_report *unread;
    json_t *lines; /* the stages to add, by name */
    json_t *in;
} host;

/* A layer that only a default stage writes comes too late to be read. */
static const eco_layer *visible_layer(eco_job *job, const host *in, const char *name) {
    return eco_world_layer(in->world, eco_job_format(job, "%s@%s", name, in->last), in->unread);
}

static bool supply(eco_job *job, eco_trial *trial, const host *in, const eco_port *port) {
    const eco_layer *own = visible_layer(job, in, port->name);
    if (own ? own->type == port->type : port->flags & ECO_OPTIONAL) {
        return true;
    }
    const char *source = NULL;
    if (port->type == ECO_FIELD) {
        /* Stages that are added at one place go by name, and "input_" is before "trial". */
        source = eco_job_format(job, "input_%s", port->name);
        json_object_set_new(in->lines, source,
                            json_pack("{s:s, s:s, s:s, s:{s:i, s:[ii]}}", "use", "noise", "after",
                                      in->last, "out", source, "with", "wavelength", 700, "range",
                                      0, 1));
    }
    const eco_world_info *info = eco_world_describe(in->world);
    for (size_t i = 0; !source && i < info->layer_count; i++) {
        const eco_layer *layer = visible_layer(job, in, info->layers[i]->name);
        source = layer && layer->type == port->type && !layer->drawn ? layer->name : NULL;
    }
    if (source) {
        json_object_set_new(in->in, port->name, eco_json_text(source));
        json_object_set_new(trial->made_up, port->name,
                            eco_json_text(port->type == ECO_FIELD ? "noise from 0 to 1" : source));
    }
    return source != NULL;
}

bool eco_trial_arrange(eco_job *job, eco_trial *trial) {
    const eco_value *stages = eco_get(trial->world, "stages");
    const eco_param *params = trial->stage->params;
    eco_options options = job->options;
    options.sources.world = trial->world->key;
    host in = {eco_count(stages) > 0 ? eco_world_open(&options, job->report) : NULL};
    if (!in.world) {
        return false;
    }
    in = (host){in.world, eco_use_name(stages->items[stages->count - 1]),
                eco_need(eco_report_create()), json_object(), json_object()};
    json_object_clear(trial->made_up);
    bool supplied = true;
    for (const eco_stage *step = trial->stage; step; step = step->next) {
        for (const eco_port *port = step->inputs; supplied && port && port->name; port++) {
            supplied =
                is_own_output(trial->stage, step, port->name) || supply(job, trial, &in, port);
        }
    }
    if (supplied) {
        json_t *with = make_up_record(job, trial, params);
        json_object_update(trial->made_up, with);
        json_object_set_new(in.lines, ECO_TRIAL_NAME,
                            json_pack("{s:s, s:s, s:O, s:o}", "use", trial->stage->name, "after",
                                      in.last, "in", in.in, "with", with));
        char *lines = eco_need(json_dumps(in.lines, 0));
        eco_job_set(job, eco_job_format(job, "worlds.%s.stages=%s", trial->world->key, lines));
        free(lines);
    }
    json_decref(in.in);
    json_decref(in.lines);
    eco_report_destroy(in.unread);
    eco_world_close(in.world);
    return supplied;
}
