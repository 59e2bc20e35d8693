/* `ecotone locate`: the nearest place of a biome. */
#include "findings.h"

static void search_for(eco_job *job, eco_world *world, const char *biome) {
    eco_name_world(job, eco_world_describe(world));
    eco_listener listener = eco_progress_begin(job);
    bool found = eco_json_locate(job->result, world, biome, job->positioned ? job->position : NULL,
                                 job->radius, &listener);
    eco_progress_end(&listener);
    if (!found || job->json) {
        return;
    }
    double x = eco_json_real(job->result, "x");
    double z = eco_json_real(job->result, "z");
    if (job->quiet) {
        eco_job_print(job, "%.15g,%.15g", x, z);
    } else {
        eco_job_print(job, "%s is at %.15g,%.15g (%.0f m away)", biome, x, z,
                      eco_json_real(job->result, "distance"));
    }
}

static void run(eco_job *job) {
    if (!job->operands[1]) {
        eco_job_misuse(job, "locate needs a world and a biome: ecotone locate WORLD BIOME");
        return;
    }
    eco_world *world = eco_job_world(job, job->operands[0]);
    if (world) {
        search_for(job, world, job->operands[1]);
    }
    eco_world_close(world);
}

const eco_command eco_locate_command = {
    .name = "locate",
    .operands = "WORLD BIOME",
    .most_operands = 2,
    .summary = "Find the nearest place of a biome",
    .details = "It fails if there is none. With --quiet it prints only X,Z, as\n"
               "\"ecotone explain --at\" takes it.",
    .options = ECO_OPTIONS(&eco_from_option, &eco_radius_option),
    .run = run};
