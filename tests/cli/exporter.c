/* exporter CONTENT WORLD FOLDER FORMAT...: exports a small piece of a world. It is built against
 * both the shared and the static library. CONTENT is the folder of the shipped mod, or empty. */
#include <ecotone/ecotone.h>
#include <stdio.h>

static void print_message(void *stream, const eco_message *message) {
    (void)fprintf(stream, "%s\n", message->line);
}

int main(int count, char **arguments) {
    if (count < 5) {
        return 2;
    }
    const char *setting = "worlds.continent.sites.grid=128";
    eco_options options = eco_options_defaults();
    options.sources = (eco_sources){.settings = &setting,
                                    .setting_count = 1,
                                    .world = arguments[2],
                                    .content = *arguments[1] ? arguments[1] : NULL};
    eco_export request = {{{8000, 8000, 512, 512}, 64, 64},
                          arguments[3],
                          (const char *const *)arguments + 4,
                          (size_t)count - 4};
    eco_report *report = eco_report_create_log(print_message, stderr);
    eco_world *world = report ? eco_world_open(&options, report) : NULL;
    bool sound = world && eco_world_export(world, &request, &(eco_listener){report});
    eco_world_close(world);
    eco_report_destroy(report);
    return sound ? 0 : 1;
}
