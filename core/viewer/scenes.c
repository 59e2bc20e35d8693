/* The worlds that pages are looking at. All share one cache, and the few used last stay open, so
 * that a page keeps its last good world while the files have a mistake. */
#include "server.h"

static void close_scene(eco_scene scene) {
    eco_world_close(scene.world);
    json_decref(scene.choice);
    json_decref(scene.warnings);
}

void eco_close_scenes(eco_server *server) {
    for (size_t i = 0; i < ECO_MOST_SCENES; i++) {
        close_scene(server->scenes[i]);
    }
}

/* All scenes share the memory that it readies, and the first place is never empty. */
void eco_rest_scenes(eco_server *server) {
    int turns = 0;
    sem_getvalue(&server->working, &turns);
    pthread_mutex_lock(&server->lock);
    eco_world *world =
        turns == ECO_REQUESTS_AT_WORK ? eco_world_retain(server->scenes->world) : NULL;
    pthread_mutex_unlock(&server->lock);
    if (world) {
        eco_world_rest(world);
        eco_world_close(world);
    }
}

/* Takes over the scene, in place of the one used longest ago. */
static const eco_scene *add_scene(eco_server *server, eco_scene scene) {
    pthread_mutex_lock(&server->lock);
    eco_scene *place = server->scenes;
    for (size_t i = 1; i < ECO_MOST_SCENES; i++) {
        place = server->scenes[i].used < place->used ? &server->scenes[i] : place;
    }
    eco_scene oldest = *place;
    scene.id = ++server->newest_id;
    scene.used = ++server->clock;
    *place = scene;
    pthread_mutex_unlock(&server->lock);
    close_scene(oldest);
    return place;
}

/* What tells one scene from another of the same revision. NULL if a text is not UTF-8. */
static json_t *choice_of(const eco_options *options) {
    const eco_sources *sources = &options->sources;
    json_t *choice = json_pack("[s, s]", sources->world, options->seed);
    for (size_t i = sources->setting_count - sources->guest_count; i < sources->setting_count;
         i++) {
        if (json_array_append_new(choice, json_string(sources->settings[i])) != 0) {
            json_decref(choice);
            return NULL;
        }
    }
    return choice;
}

bool eco_open_first_scene(eco_server *server, eco_report *report) {
    const eco_options *options = &server->viewing->options;
    eco_world *world = eco_world_open(options, report);
    if (world) {
        add_scene(server, (eco_scene){world, choice_of(options), eco_json_messages(report),
                                      server->revision});
    }
    return world != NULL;
}

bool eco_read_scene(eco_exchange *exchange) {
    eco_server *server = exchange->server;
    double id = 0;
    if (!eco_read_number(exchange, "scene", 0, 0x1p53, &id)) {
        return false;
    }
    exchange->scene_id = (uint64_t)id;
    pthread_mutex_lock(&server->lock);
    for (eco_scene *scene = server->scenes; scene < server->scenes + ECO_MOST_SCENES; scene++) {
        if (scene->world && scene->id == exchange->scene_id) {
            scene->used = ++server->clock;
            exchange->world = eco_world_retain(scene->world);
        }
    }
    pthread_mutex_unlock(&server->lock);
    return exchange->world ||
           eco_refuse(exchange, MHD_HTTP_GONE, "this scene has been closed: open it again");
}

/* The command's options, with the page's world and seed, and its settings after the command's. */
static bool read_options(eco_exchange *exchange, eco_options *options) {
    *options = exchange->server->viewing->options;
    eco_sources *sources = &options->sources;
    size_t own = sources->setting_count;
    const char **settings = eco_arena_copy(exchange->arena, sources->settings, own,
                                           own + ECO_MOST_ITEMS, sizeof *settings);
    if (!settings) {
        return eco_out_of_memory(exchange->report);
    }
    if (!eco_read_list(exchange, "set", settings + own, &sources->guest_count)) {
        return false;
    }
    sources->settings = settings;
    sources->setting_count += sources->guest_count;
    sources->settings_world = sources->world;
    sources->world = eco_optional_text(exchange, "world", sources->world);
    options->seed = eco_optional_text(exchange, "seed", options->seed);
    return true;
}

/* The newest scene of that choice, or else of any. It counts as used. */
static const eco_scene *nearest_scene(eco_server *server, const json_t *choice,
                                      uint64_t *revision) {
    pthread_mutex_lock(&server->lock);
    eco_scene *best = server->scenes;
    for (eco_scene *scene = best + 1; scene < server->scenes + ECO_MOST_SCENES; scene++) {
        int better = json_equal(scene->choice, choice) - json_equal(best->choice, choice);
        best = better > 0 || (better == 0 && scene->id > best->id) ? scene : best;
    }
    best->used = ++server->clock;
    *revision = server->revision;
    pthread_mutex_unlock(&server->lock);
    return best;
}

static void add_words(json_t *words, const char *option, const char *const *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(words, json_string(option));
        json_array_append_new(words, eco_json_text(values[i]));
    }
}

/* What the command was given, for the page to repeat. */
static json_t *describe_command(const eco_sources *sources) {
    json_t *folders = json_array();
    add_words(folders, "--mod", sources->mods, sources->mod_count);
    add_words(folders, "--plugins", sources->plugins, sources->plugin_count);
    json_t *settings = json_array();
    add_words(settings, "--set", sources->settings, sources->setting_count);
    return json_pack("{s:o, s:o, s:o}", "world", eco_json_text(sources->world), "folders", folders,
                     "settings", settings);
}

/* Only the holder of `opening` replaces scenes, so it may read them without the lock. */
static bool open_scene(eco_exchange *exchange, const eco_options *options, json_t *choice) {
    uint64_t revision = 0;
    const eco_scene *scene = nearest_scene(exchange->server, choice, &revision);
    bool current = scene->revision == revision && json_equal(scene->choice, choice);
    eco_world *world = current ? NULL : eco_world_reload(scene->world, options, exchange->report);
    if (world) {
        scene =
            add_scene(exchange->server, (eco_scene){world, json_deep_copy(choice),
                                                    eco_json_messages(exchange->report), revision});
    }
    json_t *outline = eco_outline(scene->world, exchange->arena);
    json_object_set_new(outline, "id", json_integer((json_int_t)scene->id));
    json_object_set_new(outline, "command",
                        describe_command(&exchange->server->viewing->options.sources));
    json_object_set_new(outline, "warnings", json_deep_copy(scene->warnings));
    json_object_set_new(exchange->result, "revision", json_integer((json_int_t)revision));
    if (json_object_set_new(exchange->result, "scene", outline) != 0) {
        return eco_out_of_memory(exchange->report);
    }
    return current || world;
}

/* After a mistake, the reply has the last good scene all the same. */
bool eco_answer_scene(eco_exchange *exchange) {
    eco_options options;
    if (!read_options(exchange, &options)) {
        return false;
    }
    json_t *choice = choice_of(&options);
    if (!choice) {
        return eco_refuse(exchange, MHD_HTTP_BAD_REQUEST, "the arguments must be UTF-8 text");
    }
    pthread_mutex_lock(&exchange->server->opening);
    bool opened = !eco_is_abandoned(exchange) && open_scene(exchange, &options, choice);
    pthread_mutex_unlock(&exchange->server->opening);
    json_decref(choice);
    return opened;
}
