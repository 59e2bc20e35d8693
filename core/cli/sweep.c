/* `ecotone sweep`: an animation of a world's variants. */
#include "command.h"

enum { DEFAULT_PIXELS = 512 };

static void run(eco_job *job) {
    eco_job_default_pixels(job, DEFAULT_PIXELS);
    double start = eco_seconds();
    eco_listener listener = eco_progress_begin(job);
    eco_variants drawn = {0};
    eco_world *world = eco_draw_variants(job, &drawn, &listener);
    eco_export request = {drawn.grid, .picture = drawn.pixels};
    for (size_t i = 0; i < job->variants.count; i++) {
        eco_job_append(job, &request.captions, &request.frame_count,
                       eco_job_format(job, "%s = %s", job->varied ? job->varied : "seed",
                                      job->variants.names[i]));
    }
    const char *path =
        world ? eco_job_write_picture(job, world, "sweep", request, &listener) : NULL;
    eco_progress_end(&listener);
    if (path && !job->json && !job->quiet) {
        eco_job_print(job, "%s: %zu frame%s of %zu x %zu pixels, in %.2f s",
                      job->options.sources.world, request.frame_count,
                      request.frame_count > 1 ? "s" : "", drawn.grid.columns, drawn.grid.rows,
                      eco_seconds() - start);
        eco_job_print(job, "  %s", path);
    }
    eco_world_close(world);
}

const eco_command eco_sweep_command = {
    .name = "sweep",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Animate many seeds, or many values of a setting",
    .details = "It writes sweep.gif, with a labelled frame for each of --seeds or --vary. Here\n"
               "--layers is one layer of colours, and the defaults are --pixels 512, --layers map\n"
               "and -o out/WORLD-sweep. --set gif.delay=SECONDS sets the pace.",
    .options = ECO_OPTIONS(&eco_seeds_option, &eco_vary_option, &eco_pixels_option,
                           &eco_area_option, &eco_layers_option, &eco_output_option),
    .run = run};
