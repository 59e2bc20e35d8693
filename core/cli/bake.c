/* `ecotone bake`: writes a large area as tiles, or says whether that is complete. */
#include "command.h"

#include <ecotone/baking.h>

enum { DEFAULT_PIXELS = 1024 };

static void set_count(eco_job *job, const char *key, size_t count) {
    json_object_set_new(job->result, key, json_integer((json_int_t)count));
}

/* Gives what both forms of the command say. Returns whether to print more. */
static bool report_bake(eco_job *job, const eco_tally *tally, double seconds) {
    json_t *record = eco_read_json(job, job->request.folder, ECO_BAKE_RECORD);
    json_object_set_new(job->result, "folder", eco_json_text(job->request.folder));
    json_object_set_new(job->result, "seconds", json_real(seconds));
    set_count(job, "tiles", tally->share);
    set_count(job, "intact", tally->intact);
    set_count(job, "damaged", tally->damaged);
    set_count(job, "foreign", tally->foreign);
    bool printing = record && !job->json && !job->quiet;
    if (printing) {
        eco_job_print(job, "%s, seed %s: %.0f x %.0f tiles of %.10g m at %.0f x %.0f pixels, in %s",
                      eco_json_get(record, "world"), eco_json_get(record, "seed"),
                      eco_json_real_at(record, "tiles", 0), eco_json_real_at(record, "tiles", 1),
                      eco_json_real(record, "tile_size"), eco_json_real_at(record, "pixels", 0),
                      eco_json_real_at(record, "pixels", 1), job->request.folder);
    }
    json_object_set_new(job->result, "bake", record);
    return printing;
}

static eco_bake bake_of(eco_job *job, const eco_world *world) {
    eco_bake bake = {eco_job_export(job, world, "-bake"), job->tile_size, job->shard[0],
                     job->shard[1] > 0 ? job->shard[1] : 1};
    eco_grid *grid = &bake.request.grid;
    grid->columns = job->pixels[0] > 0 ? job->pixels[0] : DEFAULT_PIXELS;
    grid->rows = job->pixels[1] > 0 ? job->pixels[1] : grid->columns;
    return bake;
}

static const char *name_shard(eco_job *job) {
    return job->shard[1] > 1 ? eco_job_format(job, "shard %zu/%zu: ", job->shard[0], job->shard[1])
                             : "";
}

/* With no world, it takes whatever bake is in the folder. */
static void inspect(eco_job *job, eco_world *world, double start) {
    eco_bake bake = world ? bake_of(job, world) : (eco_bake){0};
    eco_tally tally;
    eco_listener listener = eco_progress_begin(job);
    bool counted = world ? eco_world_inspect_bake(world, &bake, &tally, &listener)
                         : eco_bake_inspect(job->request.folder, &tally, &listener);
    eco_progress_end(&listener);
    if (!counted) {
        return;
    }
    size_t missing = tally.share - tally.intact - tally.damaged - tally.foreign;
    bool printing = report_bake(job, &tally, eco_seconds() - start);
    set_count(job, "missing", missing);
    if (tally.foreign > 0) {
        eco_error(job->report, ECO_NOWHERE,
                  "%s%zu of %zu tiles belong to another bake than %s/" ECO_BAKE_RECORD
                  " describes: copy together only shards of one command, or run the command that "
                  "made that record to replace them",
                  name_shard(job), tally.foreign, tally.share, job->request.folder);
    }
    if (missing + tally.damaged > 0) {
        eco_error(job->report, ECO_NOWHERE,
                  "%sthe bake is not complete, with %zu missing and %zu damaged of %zu tiles: "
                  "repeat its original command to finish it",
                  name_shard(job), missing, tally.damaged, tally.share);
    }
    if (printing && tally.intact == tally.share) {
        eco_job_print(job, "  %scomplete: every tile is intact", name_shard(job));
    }
}

static const char *name_replaced(eco_job *job, size_t count, const char *what) {
    return count > 0 ? eco_job_format(job, " (%zu in place of %s)", count, what) : "";
}

static void print_tally(eco_job *job, const eco_tally *tally, double seconds) {
    eco_job_print(job, "  %s%zu baked%s%s and %zu there already, of %zu, in %.2f s",
                  name_shard(job), tally->baked, name_replaced(job, tally->damaged, "damaged ones"),
                  name_replaced(job, tally->foreign, "another bake's"), tally->intact, tally->share,
                  seconds);
}

static void bake_world(eco_job *job, eco_world *world, double start) {
    eco_bake bake = bake_of(job, world);
    eco_tally tally;
    eco_listener listener = eco_progress_begin(job);
    bool finished = eco_world_bake(world, &bake, &tally, &listener);
    eco_progress_end(&listener);
    if (tally.all == 0) {
        return;
    }
    double seconds = eco_seconds() - start;
    if (report_bake(job, &tally, seconds)) {
        print_tally(job, &tally, seconds);
    }
    set_count(job, "baked", tally.baked);
    if (!finished) {
        eco_report_add(job->report, ECO_NOTE, ECO_NOWHERE,
                       "finished tiles are kept, and the same command carries on from them");
    }
}

/* Only an endless world needs a budget. Under one, a large bounded world's region would leave no
 * room for what neighbouring tiles share. */
static eco_world *open_world(eco_job *job) {
    job->options.most_regions = SIZE_MAX;
    job->options.memory_bytes = SIZE_MAX;
    eco_world *world = eco_job_world(job, job->operands[0]);
    if (world && eco_world_describe(world)->region_size > 0) {
        eco_world_close(world);
        job->options.memory_bytes = eco_options_defaults().memory_bytes;
        world = eco_job_world(job, job->operands[0]);
    }
    return world;
}

/* Whether anything was typed that says which bake, or which part of it, is meant. */
static bool defines_bake(const eco_job *job) {
    const eco_sources *sources = &job->options.sources;
    return job->operands[0] || job->seed_given || sources->mod_count > 0 ||
           sources->plugin_count > 0 || sources->setting_count > 0 || job->area.width > 0 ||
           job->tile_size > 0 || job->pixels[0] > 0 || job->request.format_count > 0 ||
           job->request.layer_count > 0 || job->shard[1] > 0;
}

static void run(eco_job *job) {
    double start = eco_seconds();
    if (job->status && !defines_bake(job)) {
        if (!job->request.folder) {
            job->request.folder = "out/" ECO_DEFAULT_WORLD "-bake";
        }
        inspect(job, NULL, start);
        return;
    }
    if (job->tile_size == 0) {
        eco_job_misuse(job, "bake needs the size of a tile: --tile METRES; %s",
                       job->status ? "give --status the bake's whole command, or only -o DIR"
                                   : "to carry on a bake, repeat its original command in full");
        return;
    }
    eco_world *world = open_world(job);
    if (world && job->status) {
        inspect(job, world, start);
    } else if (world) {
        bake_world(job, world, start);
    }
    eco_world_close(world);
}

static const eco_option status_option = {
    "--status", .help = "Bake nothing, and check that this bake, or shard, is complete",
    .flag = offsetof(eco_job, status)};

const eco_command eco_bake_command = {
    .name = "bake",
    .operands = "[WORLD] --tile METRES",
    .most_operands = 1,
    .summary = "Write a large area as tiles, on one machine or many",
    .details = "Each tile is what generate writes for its square, in DIR/tiles/COLUMN/ROW. The\n"
               "default folder is out/WORLD-bake. Run it again to carry on after any failure, or\n"
               "to replace damaged tiles. Shards may run at once, into one folder or several.",
    .options =
        ECO_OPTIONS(&eco_area_option, &eco_tile_option, &eco_tile_pixels_option, &eco_export_option,
                    &eco_layers_option, &eco_shard_option, &status_option, &eco_output_option),
    .run = run};
