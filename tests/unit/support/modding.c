#include "modding.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool run(eco_call *call, const void *state) {
    return true;
}

#define STAGE(called, ...) \
    &(const eco_stage) { \
        .name = (called), .run = run, __VA_ARGS__ \
    }
#define PAIR ECO_LIST, .range = "[2, 2]", .item = ECO_ITEM(ECO_NUMBER)

static const eco_stage *const stages[] = {
    STAGE("noise",
          .params = ECO_PARAMS({"kind", ECO_CHOICE, "", "simplex", .choices = "simplex perlin"},
                               {"wavelength", ECO_NUMBER, "", "100", "(0, inf)", "m"},
                               {"octaves", ECO_INTEGER, "", "4", "[1, 16]"}, {"range", PAIR})),
    STAGE("formula", .params = ECO_PARAMS({"lua", ECO_FUNCTION, .flags = ECO_REQUIRED})),
    STAGE("heightmap", .params = ECO_PARAMS({"file", ECO_FILE, .flags = ECO_REQUIRED})),
    STAGE("biomes", .params = ECO_PARAMS({"default", ECO_REFERENCE, .kind = "biomes"})),
    STAGE("paint", .params = ECO_PARAMS({"color", ECO_COLOR, "", "#fff"}, {"note", ECO_TEXT})),
    STAGE("sea"),
    STAGE("scatter"),
    STAGE("drainage"),
    STAGE("png", .kind = ECO_STAGE_EXPORT, .params = ECO_PARAMS({"level", ECO_INTEGER, "", "1"})),
    NULL};

static void check_trees(const eco_value *table, eco_report *report) {
    const eco_value *scale = eco_get(table, "scale_variation");
    if (scale->items[0]->number > scale->items[1]->number) {
        eco_error(report, scale->place, "the scales must rise");
    }
}

static const eco_kind species = {"species", "species", "", ECO_PARAMS({"color", ECO_COLOR})};

static const eco_kind trees = {
    "trees", "trees", "",
    ECO_PARAMS({"density", ECO_NUMBER, .range = "[0, inf)", .flags = ECO_REQUIRED},
               {"min_spacing", ECO_NUMBER, "", "5"}, {"max_slope", ECO_NUMBER},
               {"enabled", ECO_BOOLEAN, "", "true"},
               {"scale_variation", PAIR, .fallback = "[1, 1]"},
               {"species", ECO_MAP, .kind = "species",
                .item = ECO_ITEM(ECO_RECORD, .fields = ECO_PARAMS({"weight", ECO_NUMBER, "", "1"},
                                                                  {"max_height", ECO_NUMBER}))}),
    check_trees};

static const eco_param condition = {
    .type = ECO_EITHER,
    .fields = ECO_PARAMS(
        {"limits", ECO_RECORD, .fields = ECO_PARAMS({"min", ECO_NUMBER}, {"max", ECO_NUMBER})},
        {"labels", ECO_LIST, .item = ECO_ITEM(ECO_TEXT)})};

static const eco_kind biomes = {
    "biomes", "biome", "",
    ECO_PARAMS({"worlds", ECO_LIST, .item = ECO_ITEM(ECO_REFERENCE, .kind = "worlds")},
               {"color", ECO_COLOR}, {"where", ECO_MAP, .item = &condition},
               {"suits", ECO_FUNCTION}, {"relief", ECO_FUNCTION}, {"priority", ECO_NUMBER, "", "0"},
               {"trees", ECO_REFERENCE, .flags = ECO_IN_PLACE, .kind = "trees"})};

static const eco_plugin plugin = {ECO_ABI_VERSION, sizeof plugin, "basics", stages,
                                  ECO_KINDS(&species, &trees, &biomes)};

int open_workshop(void **state) {
    workshop *shop = calloc(1, sizeof *shop);
    *state = shop;
    if (!shop) {
        return -1;
    }
    (void)snprintf(shop->folder, sizeof shop->folder, "%s/ecotone-XXXXXX", P_tmpdir);
    return mkdtemp(shop->folder) ? chdir(shop->folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

int close_workshop(void **state) {
    workshop *shop = *state;
    eco_registry_close(shop->registry);
    eco_report_destroy(shop->report);
    int failed = chdir("/") || nftw(shop->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(shop);
    return failed;
}

size_t read_bytes(const char *path, void *bytes, size_t room) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, room, file);
    assert_int_equal(fclose(file), 0);
    assert_true(size < room);
    return size;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[256];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void load_mods(workshop *shop, const char *const *mods) {
    eco_registry_close(shop->registry);
    eco_report_destroy(shop->report);
    shop->report = eco_report_create();
    eco_sources sources = shop->sources;
    sources.mods = mods;
    while (mods[sources.mod_count]) {
        sources.mod_count++;
    }
    const eco_plugin *plugins[] = {&plugin, shop->extra, NULL};
    shop->registry = eco_registry_open_bare(&sources, plugins, shop->report);
    assert_non_null(shop->registry);
}

static void load_pair(workshop *shop, const char *yaml, const char *lua) {
    write_text("m/data/a.yaml", yaml);
    write_text("m/scripts/a.lua", lua);
    load_mods(shop, NAMES("m"));
}

void load_yaml(workshop *shop, const char *text) {
    load_pair(shop, text, "");
}

void load_lua(workshop *shop, const char *text) {
    load_pair(shop, "", text);
}

const eco_value *value_at(const workshop *shop, const char *path) {
    char steps[256];
    char *rest = NULL;
    (void)snprintf(steps, sizeof steps, "%s", path);
    const eco_value *value = eco_registry_definitions(shop->registry, strtok_r(steps, ".", &rest));
    for (char *step = strtok_r(NULL, ".", &rest); value && step;
         step = strtok_r(NULL, ".", &rest)) {
        size_t index = strtoul(step, NULL, 10);
        if (value->type == ECO_LIST) {
            value = index < value->count ? value->items[index] : NULL;
        } else {
            value = eco_get(value, step);
        }
    }
    return value;
}

void assert_number_at(const workshop *shop, const char *path, double expected) {
    const eco_value *value = value_at(shop, path);
    if (!value || value->number != expected) {
        fail_msg("%s is %.17g, not %.17g", path, value ? value->number : -1, expected);
    }
}

void assert_text_at(const workshop *shop, const char *path, const char *expected) {
    const eco_value *value = value_at(shop, path);
    assert_string_equal(value && value->text ? value->text : "(none)", expected);
}

eco_digest digest_definitions(const workshop *shop) {
    eco_digest digest = {0};
    for (size_t i = 0; eco_registry_kind(shop->registry, i); i++) {
        const char *kind = eco_registry_kind(shop->registry, i)->name;
        eco_value_digest(&digest, eco_registry_definitions(shop->registry, kind));
    }
    return digest;
}

static bool is_only_message(const eco_report *report, const char *part) {
    if (eco_report_count(report) == 1 && strstr(eco_report_message(report, 0)->line, part)) {
        return true;
    }
    print_error("expected only: %s\n", part);
    for (size_t i = 0; i < eco_report_count(report); i++) {
        print_error("          got: %s\n", eco_report_message(report, i)->line);
    }
    return false;
}

void assert_only_message(const workshop *shop, const char *part) {
    assert_true(is_only_message(shop->report, part));
}

void assert_mistakes(workshop *shop, void (*load)(workshop *, const char *),
                     const mistake *mistakes, size_t count) {
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        load(shop, mistakes[i].source);
        right += is_only_message(shop->report, mistakes[i].message);
    }
    assert_int_equal(right, count);
}
