/* Opening, checking and describing worlds. */
#include "base/levels.h"
#include "base/report.h"
#include "engine/holding.h"
#include "engine/region.h"
#include "engine/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

eco_options eco_options_defaults(void) {
    return (eco_options){.seed = "1",
                         .threads = eco_processor_count(),
                         .memory_bytes = (size_t)1 << 30,
                         .most_regions = 256};
}

/* A whole number that fits 64 bits, signed or not, is itself. Any other text is hashed. */
static uint64_t read_seed(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (*digits && digits[strspn(digits, "0123456789")] == '\0') {
        errno = 0;
        uint64_t seed = *text == '-' ? (uint64_t)strtoll(text, NULL, 10) : strtoull(text, NULL, 10);
        if (errno == 0) {
            return seed;
        }
    }
    return eco_hash_name(0, text);
}

static bool check_options(const eco_options *options, eco_report *report) {
    if (!options->seed) {
        return eco_error(report, ECO_NOWHERE, "no seed was given");
    }
    if (options->threads < 1 || options->threads > ECO_MAX_THREADS) {
        return eco_error(report, ECO_NOWHERE, "the number of threads must be from 1 to %d",
                         ECO_MAX_THREADS);
    }
    return eco_simd_check(report);
}

static void check_wiring(const eco_registry *registry, const eco_blueprint *blueprint,
                         const eco_options *options, eco_report *report) {
    eco_plan plan;
    size_t errors = eco_report_errors(report);
    eco_plan_build(&plan, registry, blueprint, read_seed(options->seed), true, report);
    eco_plan_release(&plan);
    /* The errors' places may all lie in the world that it extends, where they are no mistake. */
    if (eco_report_errors(report) > errors && blueprint->scope_count > 1) {
        eco_report_add(report, ECO_NOTE, ECO_NOWHERE,
                       "that is in world \"%s\", which extends \"%s\"", blueprint->name,
                       blueprint->scopes[1]);
    }
}

static void check_all(const eco_options *options, eco_report *report) {
    eco_registry *registry =
        check_options(options, report) ? eco_registry_open(&options->sources, report) : NULL;
    if (!registry) {
        return;
    }
    if (options->sources.world && !options->check_all) {
        const eco_blueprint *world = eco_registry_world(registry, options->sources.world, report);
        if (world) {
            check_wiring(registry, world, options, report);
        }
    } else {
        for (size_t i = 0; eco_registry_blueprint(registry, i); i++) {
            check_wiring(registry, eco_registry_blueprint(registry, i), options, report);
        }
    }
    eco_registry_close(registry);
}

bool eco_check(const eco_options *options, eco_report *report) {
    /* The caller's may be shared or absent. */
    eco_report *own = eco_report_create();
    if (!own) {
        return eco_out_of_memory(report);
    }
    check_all(options, own);
    bool sound = eco_report_errors(own) == 0;
    eco_report_move(own, report);
    eco_report_destroy(own);
    return sound;
}

static bool describe(eco_world *world, const char *seed) {
    const eco_plan *plan = &world->plan;
    const eco_blueprint *blueprint = plan->blueprint;
    char fingerprint[ECO_DIGEST_DIGITS + 1];
    eco_digest_spell(eco_plan_fingerprint(plan), fingerprint);
    const eco_layer **layers = ECO_TAKE(plan->arena, const eco_layer *, plan->layer_count);
    for (size_t i = 0; layers && i < plan->layer_count; i++) {
        layers[i] = &plan->layers[i]->layer;
    }
    world->info =
        (eco_world_info){.name = blueprint->name,
                         .seed = eco_arena_format(plan->arena, "%s", seed),
                         .fingerprint = eco_arena_format(plan->arena, "%s", fingerprint),
                         .bounded = blueprint->bounded,
                         .area = blueprint->area,
                         .height_range = {blueprint->height_range[0], blueprint->height_range[1]},
                         .region_size = plan->charts ? plan->extent.region_size : 0,
                         .layer_count = plan->layer_count,
                         .layers = layers};
    return !eco_arena_failed(plan->arena);
}

static const char *const *copy_texts(eco_arena *arena, const char *const *texts, size_t count) {
    const char **copies = ECO_TAKE(arena, const char *, count);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = eco_arena_format(arena, "%s", texts[i]);
    }
    return copies;
}

static bool keep_options(eco_world *world, const eco_options *options) {
    eco_arena *arena = world->arena = eco_arena_create();
    if (!arena) {
        return false;
    }
    world->options = *options;
    world->options.seed = eco_arena_format(arena, "%s", options->seed);
    eco_sources *sources = &world->options.sources;
    sources->mods = copy_texts(arena, sources->mods, sources->mod_count);
    sources->plugins = copy_texts(arena, sources->plugins, sources->plugin_count);
    sources->settings = copy_texts(arena, sources->settings, sources->setting_count);
    sources->world = eco_arena_format(arena, "%s", sources->world);
    sources->linked = eco_arena_copy(arena, sources->linked, sources->linked_count,
                                     sources->linked_count, sizeof(const eco_plugin *));
    sources->content = sources->content ? eco_arena_format(arena, "%s", sources->content) : NULL;
    if (sources->settings_world) {
        sources->settings_world = eco_arena_format(arena, "%s", sources->settings_world);
    }
    return !eco_arena_failed(arena);
}

/* With less, each chunk would simulate its region again, and exceed the budget while it did. */
static void make_room_for_regions(eco_world *world, eco_report *report) {
    enum { MIB = 1 << 20 };
    if (world->options.memory_bytes > 0 &&
        eco_cache_widen(world->cache, eco_room_for_regions(&world->plan))) {
        eco_report_add(report, ECO_WARNING, ECO_NOWHERE,
                       "the memory budget is too small for the regions of world \"%s\", and is "
                       "raised to %zu MiB: allow that much, or give its regions fewer sites",
                       world->plan.blueprint->name,
                       (eco_cache_memory(world->cache).budget + MIB - 1) / MIB);
    }
}

static bool start(eco_world *world, const eco_world *old, eco_report *report) {
    const eco_options *options = &world->options;
    world->registry = eco_registry_reopen(old ? old->registry : NULL, &options->sources, report);
    const eco_blueprint *blueprint =
        world->registry ? eco_registry_world(world->registry, options->sources.world, report)
                        : NULL;
    if (!blueprint ||
        !eco_plan_build(&world->plan, world->registry, blueprint, read_seed(options->seed), false,
                        report) ||
        eco_report_errors(report) > 0) {
        return false;
    }
    world->commons = old ? eco_commons_join(old->commons) : eco_commons_create(options, report);
    if (!world->commons) {
        return false;
    }
    world->pool = world->commons->pool;
    world->cache = world->commons->cache;
    make_room_for_regions(world, report);
    world->kept = ECO_CLEAR(world->arena, eco_ledger, world->plan.node_count);
    return (world->kept && describe(world, options->seed)) || eco_out_of_memory(report);
}

/* With no `old`, the world gets commons of its own. */
static eco_world *open_world(const eco_options *options, const eco_world *old, eco_report *report) {
    if (!options->sources.world) {
        eco_error(report, ECO_NOWHERE, "no world was named");
        return NULL;
    }
    if (!check_options(options, report)) {
        return NULL;
    }
    eco_world *world = calloc(1, sizeof *world);
    if (!world) {
        eco_out_of_memory(report);
        return NULL;
    }
    world->holders = 1;
    pthread_mutex_init(&world->lock, NULL);
    pthread_cond_init(&world->prefetcher.changed, NULL);
    /* Other threads may be adding errors of their own to the caller's. */
    eco_report *own = eco_report_create();
    bool sound = (own && keep_options(world, options)) || eco_out_of_memory(report);
    if (sound) {
        sound = start(world, old, own);
        eco_report_move(own, report);
    }
    eco_report_destroy(own);
    if (!sound) {
        eco_world_close(world);
        return NULL;
    }
    return world;
}

eco_world *eco_world_open(const eco_options *options, eco_report *report) {
    return open_world(options, NULL, report);
}

eco_world *eco_world_reload(eco_world *old, const eco_options *options, eco_report *report) {
    eco_options own = options ? *options : old->options;
    own.threads = old->options.threads;
    own.memory_bytes = old->options.memory_bytes;
    /* What is reloaded once may be again, so its plugins' files may change. */
    own.sources.plugins_in_place = false;
    eco_world *world = open_world(&own, old, report);
    if (world) {
        eco_workers_hand_over(old, world);
    }
    return world;
}

eco_world *eco_world_retain(eco_world *world) {
    world->holders++;
    return world;
}

void eco_world_close(eco_world *world) {
    if (world && --world->holders == 0) {
        eco_prefetcher_stop(world);
        eco_workers_destroy(world);
        for (size_t i = 0; world->kept && i < world->plan.node_count; i++) {
            eco_ledger_release(&world->kept[i], world->cache);
        }
        eco_commons_leave(world->commons);
        eco_plan_release(&world->plan);
        eco_registry_close(world->registry);
        eco_arena_destroy(world->arena);
        pthread_cond_destroy(&world->prefetcher.changed);
        pthread_mutex_destroy(&world->lock);
        free(world);
    }
}

void eco_world_rest(eco_world *world) {
    if (world->commons->recent) {
        eco_recent_ready(world->commons->recent);
    }
}

eco_memory eco_world_memory(const eco_world *world) {
    return eco_cache_memory(world->cache);
}

const eco_world_info *eco_world_describe(const eco_world *world) {
    return &world->info;
}

const eco_layer *eco_world_layer(const eco_world *world, const char *name, eco_report *report) {
    return (const eco_layer *)eco_plan_require(&world->plan, name, report);
}

const eco_value *eco_world_lookup(const eco_world *world, const char *stage, const char *name) {
    const eco_value *fallback = NULL;
    for (size_t i = 0; i < world->plan.node_count; i++) {
        const eco_node *node = world->plan.nodes[i];
        size_t count = strcmp(node->use.name, stage) == 0 ? node->answer_count : 0;
        for (const eco_answer *answer = node->answers; count > 0; answer++, count--) {
            if (!answer->name) {
                fallback = answer->definition;
            } else if (strcmp(answer->name, name) == 0) {
                return answer->definition;
            }
        }
    }
    return fallback;
}
