/* `ecotone check`: finds mistakes without generating anything. */
#include "command.h"

static void run(eco_job *job) {
    const char *world = job->operands[0];
    job->options.sources.world = world ? world : ECO_DEFAULT_WORLD;
    job->options.check_all = !world;
    if (eco_check(&job->options, job->report) && !job->quiet && !job->json) {
        eco_job_print(job, "no mistakes in %s", world ? world : "any world");
    }
}

const eco_command eco_check_command = {
    .name = "check",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Report every mistake, and any Lua that does not compile; write nothing",
    .details = "It also wires the world's stages. Without WORLD it wires every world, and\n"
               "--set PARAM and --set STAGE.PARAM apply to " ECO_DEFAULT_WORLD ".",
    .run = run};
