/* `ecotone list`: shows what is registered. */
#include "list.h"
#include "generated.h"

#include <stdio.h>
#include <string.h>

/* What can be listed besides the definitions of a kind and the layers of a world. */
static const struct topic {
    const char *name;
    const char *title;
    const char *preface; /* in the reference */
    void (*print)(eco_job *job, const json_t *entry);
} topics[] = {
    {"kinds", "Kinds of definition",
     "In a key's path, `*` stands for any name and `[]` for each item of a list. Numbers after\n"
     "\"list\" or \"map\" say how many items it has, and a lone item counts as a list.",
     eco_print_kind},
    {"stages", "Stages",
     "A world names a stage with `use` and gives its parameters under `with`. A port binds to the\n"
     "layer of its own name unless `in` or `out` says otherwise.",
     eco_print_stage},
    {"exports", "Exports", "`ecotone generate --export` names these.", eco_print_stage}};

static json_t *describe_topics(eco_job *job, const eco_registry *registry) {
    return json_pack("{s:o, s:o, s:o}", "kinds", eco_describe_kinds(job, registry), "stages",
                     eco_describe_stages(job, registry, false), "exports",
                     eco_describe_stages(job, registry, true));
}

static void print_reference(eco_job *job, const json_t *described) {
    puts("# Reference\n\n`ecotone list --markdown` prints this page from the tables that "
         "definitions are checked against.");
    for (size_t i = 0; i < ECO_COUNT(topics); i++) {
        printf("\n## %s\n\n%s\n", topics[i].title, topics[i].preface);
        const json_t *entries = json_object_get(described, topics[i].name);
        for (size_t j = 0; j < json_array_size(entries); j++) {
            topics[i].print(job, json_array_get(entries, j));
        }
    }
}

static void list_everything(eco_job *job, json_t *described) {
    if (job->json) {
        json_object_update(job->result, described);
    } else if (job->markdown) {
        print_reference(job, described);
    } else {
        for (size_t i = 0; i < ECO_COUNT(topics); i++) {
            eco_print_names(job, topics[i].title, json_object_get(described, topics[i].name));
            putchar('\n');
        }
        puts("\"ecotone list --help\" says how to see more of each.");
    }
}

static void list_names(eco_job *job, json_t *entries) {
    if (job->json) {
        json_object_set(job->result, "entries", entries);
    } else {
        eco_print_names(job, NULL, entries);
    }
}

/* The entry that the second operand names. */
static json_t *find_entry(eco_job *job, const json_t *entries) {
    eco_guess guess = {.typed = job->operands[1]};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (strcmp(eco_json_get(entry, "name"), guess.typed) == 0) {
            return entry;
        }
        eco_guess_offer(&guess, eco_json_get(entry, "name"));
    }
    /* A definition with a mistake is missing too, and that has been reported. */
    if (eco_report_errors(job->report) == 0) {
        eco_error(job->report, ECO_NOWHERE, "there is no \"%s\" among the %s%s", guess.typed,
                  job->operands[0], guess.hint);
    }
    return NULL;
}

static void list_topic(eco_job *job, const struct topic *topic, json_t *entries) {
    if (!job->operands[1]) {
        list_names(job, entries);
        return;
    }
    json_t *entry = find_entry(job, entries);
    if (entry && job->json) {
        json_object_update(job->result, entry);
    } else if (entry) {
        topic->print(job, entry);
    }
}

static void list_definitions(eco_job *job, const eco_value *definitions) {
    json_t *entries = eco_describe_definitions(definitions);
    const eco_value *definition = job->operands[1] ? eco_get(definitions, job->operands[1]) : NULL;
    if (!job->operands[1]) {
        list_names(job, entries);
    } else if (job->json || !definition) {
        json_object_update(job->result, find_entry(job, entries));
    }
    if (definition && job->json) {
        json_object_update_new(job->result, eco_describe_definition(job, definition));
    } else if (definition) {
        eco_print_definition(job, job->operands[0], definition);
    }
    json_decref(entries);
}

static void list_subject(eco_job *job, const eco_registry *registry, const json_t *described) {
    eco_guess guess = {.typed = job->operands[0]};
    for (size_t i = 0; i < ECO_COUNT(topics); i++) {
        if (strcmp(topics[i].name, guess.typed) == 0) {
            list_topic(job, &topics[i], json_object_get(described, topics[i].name));
            return;
        }
        eco_guess_offer(&guess, topics[i].name);
    }
    const eco_value *definitions = eco_registry_definitions(registry, guess.typed);
    if (definitions) {
        list_definitions(job, definitions);
        return;
    }
    eco_guess_offer(&guess, "layers");
    for (size_t i = 0; eco_registry_kind(registry, i); i++) {
        eco_guess_offer(&guess, eco_registry_kind(registry, i)->name);
    }
    eco_error(job->report, ECO_NOWHERE, "unknown kind \"%s\"%s", guess.typed, guess.hint);
}

static void list_layers(eco_job *job) {
    eco_world *world = eco_job_world(job, job->operands[1]);
    if (world) {
        json_t *entries = eco_describe_layers(job, eco_world_describe(world));
        list_names(job, entries);
        json_decref(entries);
        eco_world_close(world);
    }
}

static eco_generator *chosen_generator(const eco_job *job) {
    if (job->schema || job->luals) {
        return job->schema ? eco_write_schema : eco_write_luals;
    }
    if (job->man || job->completion) {
        return job->man ? eco_write_man_page : eco_write_completion;
    }
    return NULL;
}

static void run(eco_job *job) {
    const char *subject = job->operands[0] ? job->operands[0] : "";
    if (job->markdown && (job->operands[0] || job->json)) {
        eco_job_misuse(job, "--markdown prints the whole reference, so it takes no KIND or --json");
        return;
    }
    eco_generator *generate = chosen_generator(job);
    int forms = job->markdown + job->schema + job->luals + job->man + job->completion + job->json;
    if (generate && (job->operands[0] || forms > 1)) {
        eco_job_misuse(job, "--schema, --luals, --man and --completion each print a whole file, so "
                            "they take no KIND and no other form of output");
        return;
    }
    if (strcmp(subject, "layers") == 0) {
        list_layers(job);
        return;
    }
    bool named = strcmp(subject, "worlds") == 0 && job->operands[1];
    job->options.sources.world = named ? job->operands[1] : ECO_DEFAULT_WORLD;
    eco_registry *registry = eco_registry_open(&job->options.sources, job->report);
    if (!registry) {
        return;
    }
    json_t *described = describe_topics(job, registry);
    if (generate) {
        generate(job, registry, stdout);
    } else if (job->operands[0]) {
        list_subject(job, registry, described);
    } else {
        list_everything(job, described);
    }
    json_decref(described);
    eco_registry_close(registry);
}

static const eco_option markdown_option = {
    "--markdown", .help = "Print the reference of all kinds, stages and exports",
    .flag = offsetof(eco_job, markdown)};
static const eco_option schema_option = {"--schema", .help = "Print a JSON Schema for YAML files",
                                         .flag = offsetof(eco_job, schema)};
static const eco_option luals_option = {"--luals",
                                        .help = "Print annotations for the Lua Language Server",
                                        .flag = offsetof(eco_job, luals)};
static const eco_option man_option = {"--man", .help = "Print the man page",
                                      .flag = offsetof(eco_job, man)};
static const eco_option completion_option = {"--completion",
                                             .help = "Print the completion script for bash",
                                             .flag = offsetof(eco_job, completion)};

const eco_command eco_list_command = {
    .name = "list",
    .operands = "[KIND [NAME]]",
    .most_operands = 2,
    .summary = "Show what is registered",
    .details = "\n"
               "  list                  The kinds of definition, the stages and the exports\n"
               "  list KIND             The definitions of a kind, such as worlds or biomes\n"
               "  list KIND NAME        One of them, merged, and where each value came from\n"
               "  list kinds KIND       The keys that a kind's definitions may have\n"
               "  list stages [NAME]    The stages; or the ports and parameters of one\n"
               "  list exports [NAME]   The same for the formats of --export\n"
               "  list layers [WORLD]   The layers of a world",
    .options = ECO_OPTIONS(&markdown_option, &schema_option, &luals_option, &man_option,
                           &completion_option),
    .run = run};
