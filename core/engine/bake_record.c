/* bake.json says what a folder's tiles were made from, and holds the locks of the runs that share
 * them. They are locks on byte ranges, the kind that NFS passes between machines, and taking one
 * makes NFS read the file afresh. Byte 0 guards the record itself; each later one, a tile. */
#include "engine/bake_folder.h"

#include "engine/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1 };

/* False only if another holds the byte. Where a file system has no locks, shards are still safe,
 * since they share no tile and write the same record. */
static bool lock_byte(const eco_bake_folder *folder, int command, short type, size_t byte) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)byte, .l_len = 1};
    return fcntl(folder->record, command, &range) == 0 ||
           (errno != EAGAIN && errno != EACCES && errno != EINTR);
}

static size_t byte_of(const eco_tiling *tile) {
    return 1 + tile->row * tile->columns + tile->column;
}

bool eco_bake_lock(const eco_bake_folder *folder, const eco_tiling *tile) {
    return lock_byte(folder, F_OFD_SETLK, F_WRLCK, byte_of(tile));
}

void eco_bake_unlock(const eco_bake_folder *folder, const eco_tiling *tile) {
    lock_byte(folder, F_OFD_SETLK, F_UNLCK, byte_of(tile));
}

/* For each format, a hash of its settings, its plugin and what it reads. */
static json_t *describe_formats(const eco_plan *plan) {
    json_t *formats = json_object();
    for (size_t i = plan->borrowed; i < plan->node_count; i++) {
        char digits[ECO_DIGEST_DIGITS + 1];
        eco_digest_spell(plan->nodes[i]->digest, digits);
        if (json_object_set_new(formats, plan->nodes[i]->use.name, json_string(digits)) != 0) {
            json_decref(formats);
            return NULL;
        }
    }
    return formats;
}

static json_t *describe(const eco_bake *bake, const eco_planned_export *first, eco_report *report) {
    const eco_order *order = &first->order;
    json_t *record = eco_manifest_heading(&first->world->info, FORMAT, order->tiling.whole,
                                          &order->grid, report);
    json_t *rest = json_pack(
        "{s:f, s:[II], s:o, s:o, s:s, s:o, s:b}", "tile_size", bake->tile_size, "tiles",
        (json_int_t)order->tiling.columns, (json_int_t)order->tiling.rows, "formats",
        eco_json_texts(bake->request.formats, bake->request.format_count), "layers",
        eco_json_texts(order->layers, order->layer_count), "version", ECO_VERSION,
        "format_fingerprints", describe_formats(&first->plan), "default_pixels", order->loose_size);
    if (record && json_object_update(record, rest) != 0) {
        json_decref(record);
        record = NULL;
        eco_out_of_memory(report);
    }
    json_decref(rest);
    return record;
}

static void tell_difference(const eco_bake_folder *folder, const char *what, const json_t *found,
                            const json_t *wanted, eco_report *report) {
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    char *there = json_dumps(found ? found : json_null(), flags);
    char *here = json_dumps(wanted, flags);
    if (there && here) {
        eco_error(report, ECO_NOWHERE, "the bake in %s has the %s %s, not %s", folder->path, what,
                  there, here);
    } else {
        eco_out_of_memory(report);
    }
    free(there);
    free(here);
}

/* Compares what the user chose. */
static bool same_choices(const eco_bake_folder *folder, const json_t *found, const json_t *wanted,
                         eco_report *report) {
    static const char *const choices[][2] = {{"world", "world"},
                                             {"seed", "seed"},
                                             {"area", "area"},
                                             {"tile_size", "tile size"},
                                             {"pixels", "pixels"},
                                             {"formats", "exports"},
                                             {"layers", "layers"},
                                             {"default_pixels", "choice of default pixels"},
                                             {"version", "Ecotone version"}};
    bool same = true;
    for (size_t i = 0; i < ECO_COUNT(choices); i++) {
        const json_t *there = json_object_get(found, choices[i][0]);
        const json_t *here = json_object_get(wanted, choices[i][0]);
        if (!json_equal(there, here)) {
            tell_difference(folder, choices[i][1], there, here, report);
            same = false;
        }
    }
    return same;
}

/* A hash changes with the choices too, so it is blamed only where they agree. */
static bool same_hashes(const eco_bake_folder *folder, const json_t *found, const json_t *wanted,
                        eco_report *report) {
    if (!json_equal(json_object_get(found, "fingerprint"),
                    json_object_get(wanted, "fingerprint"))) {
        return eco_error(report, ECO_NOWHERE,
                         "the bake in %s is of a different world, by its fingerprint: the "
                         "definitions, mods, --set or the plugins' builds differ",
                         folder->path);
    }
    const json_t *hashes = json_object_get(found, "format_fingerprints");
    const char *format = NULL;
    json_t *hash = NULL;
    json_object_foreach(json_object_get(wanted, "format_fingerprints"), format, hash) {
        if (!json_equal(json_object_get(hashes, format), hash)) {
            return eco_error(report, ECO_NOWHERE,
                             "the bake in %s has different settings for the export \"%s\", or a "
                             "different build of its plugin",
                             folder->path, format);
        }
    }
    return json_equal(found, wanted) ||
           eco_error(report, ECO_NOWHERE, "%s/" ECO_BAKE_RECORD " has been edited", folder->path);
}

/* Sets the folder's identity, and returns the record's text. */
static const char *spell_record(eco_bake_folder *folder, const json_t *record, eco_arena *arena,
                                eco_report *report) {
    const char *text = eco_json_spell(record, arena, report);
    eco_digest_text(&folder->identity, text);
    return text;
}

/* Sets the folder's columns and rows too. */
static json_t *read_record(eco_bake_folder *folder, eco_report *report) {
    errno = 0;
    json_t *record = json_loadfd(folder->record, 0, NULL);
    /* The parser calls a failed read or allocation a mistake in the text. */
    if (!record && errno) {
        eco_cannot(report, "read the " ECO_BAKE_RECORD " of", folder->path, errno);
        return NULL;
    }
    json_int_t format = json_integer_value(json_object_get(record, "format"));
    const json_t *tiles = json_object_get(record, "tiles");
    size_t columns = (size_t)json_integer_value(json_array_get(tiles, 0));
    size_t rows = (size_t)json_integer_value(json_array_get(tiles, 1));
    if (format == FORMAT && columns > 0 && rows > 0 && columns <= ECO_MAX_TILES / rows) {
        folder->tiling = (eco_tiling){.columns = columns, .rows = rows};
        return record;
    }
    json_decref(record);
    if (format > FORMAT) {
        eco_error(report, ECO_NOWHERE,
                  "the bake in %s has format %lld, and this Ecotone knows only %d: use the version "
                  "that began it",
                  folder->path, (long long)format, FORMAT);
    } else {
        eco_error(report, ECO_NOWHERE,
                  "%s/" ECO_BAKE_RECORD " is damaged, or is not the record of a bake: restore it, "
                  "or choose another folder",
                  folder->path);
    }
    return NULL;
}

static bool match_record(eco_bake_folder *folder, const json_t *wanted, eco_report *report) {
    json_t *found = read_record(folder, report);
    bool same = found && same_choices(folder, found, wanted, report) &&
                same_hashes(folder, found, wanted, report);
    if (found && !same) {
        eco_report_add(report, ECO_NOTE, ECO_NOWHERE,
                       "different bakes do not mix: to start again, remove %s or choose another "
                       "folder",
                       folder->path);
    }
    json_decref(found);
    return same;
}

/* The first of the folders that a bake owns which is there already, or NULL. */
static const char *find_occupant(const eco_bake_folder *folder, eco_arena *arena) {
    static const char *const names[] = {ECO_TILES, ECO_SHARED};
    for (size_t i = 0; i < ECO_COUNT(names); i++) {
        const char *path = eco_arena_format(arena, "%s/%s", folder->path, names[i]);
        struct stat status;
        if (path && lstat(path, &status) == 0) {
            return path;
        }
    }
    return NULL;
}

/* One small write, so a run that is killed leaves the file whole or empty. It reaches the disk
 * before any tile can. */
static bool write_record(const eco_bake_folder *folder, const char *path, const char *text,
                         eco_report *report) {
    ssize_t written = pwrite(folder->record, text, strlen(text), 0);
    if (written == (ssize_t)strlen(text) && fsync(folder->record) == 0) {
        return true;
    }
    int error = written < 0 || written == (ssize_t)strlen(text) ? errno : ENOSPC;
    /* Emptied and not removed, since another run may have it open and write it next. */
    return eco_cannot(report, "write", path, ftruncate(folder->record, 0) == 0 ? error : errno);
}

static bool start_or_match(eco_bake_folder *folder, const char *path, const json_t *record,
                           eco_arena *arena, eco_report *report) {
    const char *text = spell_record(folder, record, arena, report);
    if (!text) {
        return false;
    }
    /* In this order, so that another run's tiles are never seen without its record. */
    const char *occupant = find_occupant(folder, arena);
    struct stat status;
    if (eco_arena_failed(arena)) {
        return eco_out_of_memory(report);
    }
    if (fstat(folder->record, &status) != 0) {
        return eco_cannot(report, "read", path, errno);
    }
    if (status.st_size > 0) {
        return match_record(folder, record, report);
    }
    if (occupant) {
        (void)unlink(path);
        return eco_error(report, ECO_NOWHERE,
                         "%s is in the way, and no " ECO_BAKE_RECORD
                         " says what made it: move it, or choose another folder",
                         occupant);
    }
    return write_record(folder, path, text, report);
}

static bool join(eco_bake_folder *folder, const json_t *record, eco_arena *arena,
                 eco_report *report) {
    const char *path = eco_arena_format(arena, "%s/" ECO_BAKE_RECORD, folder->path);
    if (!eco_make_folders(path, NULL, arena, report)) {
        return false;
    }
    folder->record = open(path, O_RDWR | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (folder->record < 0) {
        return eco_cannot(report, "write", path, errno);
    }
    while (!lock_byte(folder, F_OFD_SETLKW, F_WRLCK, 0) && errno == EINTR) {
    }
    bool joined = start_or_match(folder, path, record, arena, report);
    lock_byte(folder, F_OFD_SETLK, F_UNLCK, 0);
    if (!joined) {
        eco_bake_close(folder);
    }
    return joined;
}

bool eco_bake_join(eco_bake_folder *folder, const eco_bake *bake, const eco_planned_export *first,
                   eco_report *report) {
    *folder = (eco_bake_folder){bake->request.folder};
    json_t *record = describe(bake, first, report);
    bool joined = record && join(folder, record, first->arena, report);
    folder->tiling = first->order.tiling;
    json_decref(record);
    return joined;
}

bool eco_bake_open(eco_bake_folder *folder, const char *path, eco_arena *arena,
                   eco_report *report) {
    *folder = (eco_bake_folder){path, -1};
    int outer = open(path, O_DIRECTORY | O_CLOEXEC);
    if (outer < 0) {
        return eco_cannot(report, "find a bake in", path, errno);
    }
    folder->record = openat(outer, ECO_BAKE_RECORD, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int error = errno;
    close(outer);
    if (folder->record < 0) {
        return eco_cannot(report, "read the " ECO_BAKE_RECORD " of", path, error);
    }
    json_t *record = read_record(folder, report);
    bool opened = record && spell_record(folder, record, arena, report);
    json_decref(record);
    if (!opened) {
        eco_bake_close(folder);
    }
    return opened;
}

bool eco_bake_open_same(eco_bake_folder *folder, const eco_bake *bake,
                        const eco_planned_export *first, eco_report *report) {
    if (!eco_bake_open(folder, bake->request.folder, first->arena, report)) {
        return false;
    }
    json_t *record = describe(bake, first, report);
    (void)lseek(folder->record, 0, SEEK_SET);
    bool same = record && match_record(folder, record, report);
    json_decref(record);
    if (!same) {
        eco_bake_close(folder);
    }
    return same;
}

void eco_bake_close(const eco_bake_folder *folder) {
    close(folder->record);
}
