/* `ecotone generate`: writes a world's files. */
#include "command.h"

enum { MOST_FILES_SHOWN = 12 };

static void print_summary(eco_job *job, const json_t *manifest, double seconds) {
    const eco_grid *grid = &job->request.grid;
    eco_job_print(job, "%s, seed %s: %.10g x %.10g m at %zu x %zu pixels, in %.2f s",
                  eco_json_get(manifest, "world"), eco_json_get(manifest, "seed"), grid->area.width,
                  grid->area.depth, grid->columns, grid->rows, seconds);
    const json_t *files = json_object_get(manifest, "files");
    size_t count = json_array_size(files);
    for (size_t i = 0; i < count && i < MOST_FILES_SHOWN; i++) {
        eco_job_print(job, "  %s/%s", job->request.folder,
                      json_string_value(json_array_get(files, i)));
    }
    if (count > MOST_FILES_SHOWN) {
        eco_job_print(job, "  and %zu more", count - MOST_FILES_SHOWN);
    }
}

/* The manifest is the record of what was written. */
static void report_output(eco_job *job, double seconds) {
    json_t *manifest = eco_read_json(job, job->request.folder, "manifest.json");
    if (!manifest) {
        return;
    }
    json_object_set_new(job->result, "folder", eco_json_text(job->request.folder));
    json_object_set_new(job->result, "seconds", json_real(seconds));
    json_object_set_new(job->result, "manifest", manifest);
    if (!job->json && !job->quiet) {
        print_summary(job, manifest, seconds);
    }
}

static void run(eco_job *job) {
    double start = eco_seconds();
    eco_world *world = eco_job_world(job, job->operands[0]);
    if (!world) {
        return;
    }
    eco_export request = eco_job_export(job, world, "");
    eco_listener listener = eco_progress_begin(job);
    bool written = eco_world_export(world, &request, &listener);
    eco_progress_end(&listener);
    eco_world_close(world);
    if (written) {
        report_output(job, eco_seconds() - start);
    }
}

const eco_command eco_generate_command = {
    .name = "generate",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Generate a world and write its files",
    .details = "The default world is " ECO_DEFAULT_WORLD ". A run that fails or is interrupted\n"
               "leaves earlier output as it was.",
    .options = ECO_OPTIONS(&eco_pixels_option, &eco_area_option, &eco_export_option,
                           &eco_layers_option, &eco_output_option),
    .run = run};
