/* `ecotone explain`: the layers at one position, and what each stage says of it. */
#include "findings.h"

#include <string.h>

static void print_layers(eco_job *job) {
    json_t *layers = json_object_get(job->result, "layers");
    const json_t *units = json_object_get(job->result, "units");
    const char *name = NULL;
    json_t *value = NULL;
    int width = 0;
    json_object_foreach(layers, name, value) {
        width = (int)strlen(name) > width ? (int)strlen(name) : width;
    }
    eco_job_print(job, "%s", "");
    eco_job_print(job, "Layers");
    json_object_foreach(layers, name, value) {
        const char *text = json_is_string(value)
                               ? json_string_value(value)
                               : eco_job_format(job, "%.6g", json_number_value(value));
        eco_job_print(job, "  %-*s  %s %s", width, name, text, eco_json_get(units, name));
    }
}

static bool agree(const json_t *a, const json_t *b, const char *key) {
    return strcmp(eco_json_get(a, key), eco_json_get(b, key)) == 0;
}

/* The findings of one step, with the winner first. */
static void print_step(eco_job *job, const json_t *findings, size_t first, size_t end) {
    int width = eco_widest(findings, "subject", 0);
    const json_t *head = json_array_get(findings, first);
    eco_job_print(job, "%s", "");
    eco_job_print(job, "%s, by the stage \"%s\"", eco_json_get(head, "layer"),
                  eco_json_get(head, "stage"));
    for (int winners = 1; winners >= 0; winners--) {
        for (size_t i = first; i < end; i++) {
            const json_t *finding = json_array_get(findings, i);
            const char *verdict = eco_json_get(finding, "verdict");
            if ((strcmp(verdict, "won") == 0) == winners) {
                eco_job_print(job, "  %-*s  %-7s  %s", width, eco_json_get(finding, "subject"),
                              verdict, eco_finding_text(job, finding));
            }
        }
    }
}

static void print_result(eco_job *job, const eco_world_info *world, const json_t *findings) {
    const char *biome = eco_json_get(job->result, "biome");
    eco_job_print(job, "%s, seed %s, at %.15g,%.15g%s%s", world->name, world->seed,
                  job->position[0], job->position[1], *biome ? ": " : "", biome);
    print_layers(job);
    for (size_t first = 0, end = 0; first < json_array_size(findings); first = end) {
        const json_t *head = json_array_get(findings, first);
        while (end < json_array_size(findings) &&
               agree(head, json_array_get(findings, end), "stage") &&
               agree(head, json_array_get(findings, end), "layer")) {
            end++;
        }
        print_step(job, findings, first, end);
    }
}

static void run(eco_job *job) {
    if (!job->positioned) {
        eco_job_misuse(job, "explain needs a position: --at X,Z");
        return;
    }
    eco_world *world = eco_job_world(job, job->operands[0]);
    if (!world) {
        return;
    }
    eco_name_world(job, eco_world_describe(world));
    eco_listener listener = eco_progress_begin(job);
    bool answered = eco_json_explain(job->result, world, job->position[0], job->position[1],
                                     job->arena, &listener);
    eco_progress_end(&listener);
    if (answered && !job->json) {
        print_result(job, eco_world_describe(world), json_object_get(job->result, "findings"));
    }
    eco_world_close(world);
}

const eco_command eco_explain_command = {
    .name = "explain",
    .operands = "[WORLD] --at X,Z",
    .most_operands = 1,
    .summary = "Show the layers at a place, and why its biome and trees are so",
    .details = "Each biome that could have been there is listed with the condition by which it\n"
               "won or lost, and each species with its chance or the rule that it fails.",
    .options = ECO_OPTIONS(&eco_at_option),
    .run = run};
