/* Where commands write, and what they find there. */
#include "command.h"

/* A mod chooses its world's name, but not where files are written. */
const char *eco_job_folder(eco_job *job, const eco_world *world, const char *suffix) {
    if (job->request.folder) {
        return job->request.folder;
    }
    const char *given = eco_world_describe(world)->name;
    char *name = eco_job_format(job, "%s", *given ? given : "_");
    eco_blank_controls(name);
    for (char *at = name; *at; at++) {
        if (*at == '/' || (*at == '.' && at == name)) {
            *at = '_';
        }
    }
    return eco_job_format(job, "out/%s%s", name, suffix);
}

eco_export eco_job_export(eco_job *job, const eco_world *world, const char *suffix) {
    static const char *const default_formats[] = {"png"};
    eco_export *request = &job->request;
    request->grid = eco_job_grid(job, eco_world_describe(world));
    request->loose_size = job->pixels[0] == 0;
    request->folder = eco_job_folder(job, world, suffix);
    if (request->format_count == 0) {
        request->formats = default_formats;
        request->format_count = ECO_COUNT(default_formats);
    }
    return *request;
}

json_t *eco_read_json(eco_job *job, const char *folder, const char *name) {
    const char *path = eco_job_format(job, "%s/%s", folder, name);
    json_error_t error;
    json_t *value = json_load_file(path, 0, &error);
    if (!value) {
        eco_error(job->report, (eco_place){path, 0, 0}, "cannot read it back: %s", error.text);
    }
    return value;
}

const char *eco_job_write_picture(eco_job *job, eco_world *world, const char *name,
                                  eco_export request, const eco_listener *listener) {
    const char *format = request.frame_count > 0 ? "gif" : "png";
    const char *folder = eco_job_folder(job, world, eco_job_format(job, "-%s", name));
    request.folder = folder;
    request.formats = &format;
    request.layers = &name;
    request.format_count = request.layer_count = 1;
    if (!eco_world_export(world, &request, listener)) {
        return NULL;
    }
    const char *path = eco_job_format(job, "%s/%s.%s", folder, name, format);
    json_object_set_new(job->result, "picture", eco_json_text(path));
    return path;
}
