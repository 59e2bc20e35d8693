/* Loading plugins, and checking what they say of themselves. */
#include "modding.h"

static const char uses_dunes[] = "worlds: {w: {size: 1, stages: [{use: dunes}]}}";

/* Copies the first 1 / `parts` of a fixture. */
static void install(const char *fixture, const char *path, size_t parts) {
    eco_arena *arena = eco_arena_create();
    eco_report *report = eco_report_create();
    eco_value file = {ECO_FILE, .text = eco_arena_format(arena, FIXTURES "/%s.so", fixture)};
    size_t size = 0;
    const char *bytes = eco_registry_read_file(&file, arena, &size, report);
    assert_no_messages(report);
    write_bytes(path, bytes, size / parts);
    eco_report_destroy(report);
    eco_arena_destroy(arena);
}

static const eco_provider *dunes_in(const eco_registry *registry) {
    return eco_registry_blueprint(registry, 0)->uses[0].provider;
}

static void a_replaced_file_gives_new_code(void **state) {
    workshop *shop = *state;
    shop->sources = (eco_sources){.plugins = NAMES("p", "./p"), .plugin_count = 2};
    install("first", "p/dunes.so", 1);
    load_yaml(shop, uses_dunes);
    assert_no_messages(shop->report);
    eco_registry *old = shop->registry;
    shop->registry = NULL;

    install("second", "p/dunes.so", 1);
    load_yaml(shop, uses_dunes);
    assert_string_equal(dunes_in(old)->entry.stage->help, "first");
    assert_string_equal(dunes_in(shop->registry)->entry.stage->help, "second");
    assert_false(eco_digest_equal(dunes_in(old)->digest, dunes_in(shop->registry)->digest));
    eco_registry_close(old);
    load_yaml(shop, uses_dunes);
    assert_string_equal(dunes_in(shop->registry)->entry.stage->help, "second");
}

static void files_that_are_no_plugin_are_named(void **state) {
    workshop *shop = *state;
    shop->sources = (eco_sources){.plugins = NAMES("p"), .plugin_count = 1};
    load_yaml(shop, uses_dunes);
    assert_only_message(shop, "cannot read the folder \"p\": No such file or directory");
    install("future", "p/dunes.so", 1);
    load_yaml(shop, uses_dunes);
    assert_only_message(shop, "p/dunes.so: error: the plugin was built for ABI version 999");
    install("foreign", "p/dunes.so", 1);
    load_yaml(shop, uses_dunes);
    assert_only_message(shop, "it has no symbol \"ecotone_plugin\"");
    install("second", "p/dunes.so", 2);
    load_yaml(shop, "");
    assert_only_message(shop, "this is not a shared object, or only part of one");
    install("first", "p/dunes.so", 1);
    install("second", "p/more.so", 1);
    load_yaml(shop, uses_dunes);
    assert_only_message(shop, "p/more.so: error: the stage \"dunes\" is defined twice, here and in "
                              "p/dunes.so");
}

static bool run(eco_call *call, const void *state) {
    return true;
}

static void load_extra(workshop *shop, eco_plugin plugin, const char *yaml) {
    shop->extra = &plugin;
    load_yaml(shop, yaml);
    shop->extra = NULL;
}

static void malformed_descriptors_are_refused(void **state) {
    const struct {
        eco_stage stage;
        const char *message;
    } cases[] = {
        {{"a"}, "extra: error: the stage \"a\" is malformed: it has no run function"},
        {{.run = run}, "it has no name"},
        {{"a", .kind = (eco_stage_kind)77, .run = run}, "it has an unknown kind"},
        {{"a", .outputs = ECO_PORTS({"k", ECO_LABELS, .labels = "sea lake"}), .run = run},
         "its output \"k\" must give its labels in sorted order"},
        {{"a", .inputs = ECO_PORTS({"h"}, {"h"}), .run = run}, "its input \"h\" is declared twice"},
        {{"a", .params = ECO_PARAMS({"n", ECO_NUMBER, "", "0", "(0, 1]"}), .run = run},
         "its parameter \"n\" has the default 0, which does not fit it"},
        {{"a", .params = ECO_PARAMS({"n", ECO_NUMBER, .range = "0..1"}), .run = run},
         "its parameter \"n\" has a bad range"},
        {{"a", .params = ECO_PARAMS({"n", ECO_LIST, "", "[1]"}), .run = run}, "needs an item"},
        {{"a", .params = ECO_PARAMS({"n", ECO_CHOICE}), .run = run}, "needs choices"},
    };
    workshop *shop = *state;
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        eco_plugin plugin = {ECO_ABI_VERSION, sizeof plugin, "extra", ECO_STAGES(&cases[i].stage)};
        load_extra(shop, plugin, "");
        assert_only_message(shop, cases[i].message);
    }
    load_extra(shop, (eco_plugin){ECO_ABI_VERSION, 12, "extra"}, "");
    assert_only_message(shop, "the plugin's descriptor has a size of 12 bytes");
}

static void plugins_share_a_kind(void **state) {
    workshop *shop = *state;
    eco_kind more = {
        "biomes",
        .fields = ECO_PARAMS({"tile", ECO_INTEGER, "", "7"}, {"color", ECO_COLOR},
                             {"inner", ECO_REFERENCE, .flags = ECO_IN_PLACE, .kind = "biomes"})};
    eco_plugin plugin = {ECO_ABI_VERSION, sizeof plugin, "extra", NULL, ECO_KINDS(&more)};
    load_extra(shop, plugin, "biomes: {a: {priority: 2}}");
    assert_no_messages(shop->report);
    assert_number_at(shop, "biomes.a.tile", 7);
    assert_string_equal(eco_registry_kind(shop->registry, 0)->function, "biome");
    load_extra(shop, plugin, "biomes: {a: {inner: {extends: a}}}");
    assert_only_message(shop, "this definition holds itself");
    more.fields = ECO_PARAMS({"color", ECO_NUMBER});
    load_extra(shop, plugin, "");
    assert_only_message(shop, "declares \"color\" of biomes as a number, but another as a colour");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(a_replaced_file_gives_new_code),
        WORKSHOP_TEST(files_that_are_no_plugin_are_named),
        WORKSHOP_TEST(malformed_descriptors_are_refused),
        WORKSHOP_TEST(plugins_share_a_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
