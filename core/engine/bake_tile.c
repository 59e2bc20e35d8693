/* A tile on disk. It is staged in a hidden folder beside its own, which one rename turns into it.
 * That folder's name follows from the tile, so whoever next holds the tile can clear it.
 *
 * The manifest ends with a checksum of the bake's record, of its own text and of the files that it
 * lists. That finds any damage later, also from a power cut, so nothing waits for the disk. */
#include "engine/bake_folder.h"

#include "engine/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What follows the checksum in a manifest's text. */
#define ENDING "\"\n}\n"

enum {
    CHUNK = 1 << 16,
    TAIL = ECO_DIGEST_DIGITS + sizeof ENDING - 1,
    MOST_MANIFEST_BYTES = 256 << 20,
};

bool eco_tile_name(eco_tile *tile, const eco_bake_folder *folder, const eco_tiling *tiling,
                   eco_arena *arena, eco_report *report) {
    size_t column = tiling->column;
    size_t row = tiling->row;
    *tile = (eco_tile){
        folder, column, row,
        eco_arena_format(arena, "%s/" ECO_TILES "/%zu/%zu", folder->path, column, row),
        eco_arena_format(arena, "%s/" ECO_TILES "/%zu/.%zu.part", folder->path, column, row)};
    return (tile->path && tile->staging) || eco_out_of_memory(report);
}

/* The functions that read return 0 or an errno. A file that is not a plain one counts as absent. */
static int open_plain(const char *path, int *descriptor, size_t *size) {
    if (!path) {
        return ENOMEM;
    }
    *descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (*descriptor < 0) {
        return errno == ENOTDIR ? ENOENT : errno;
    }
    struct stat status;
    int error = fstat(*descriptor, &status) != 0 ? errno : (S_ISREG(status.st_mode) ? 0 : ENOENT);
    if (error) {
        close(*descriptor);
    } else {
        *size = (size_t)status.st_size;
    }
    return error;
}

static int read_fully(int descriptor, char *bytes, size_t size) {
    while (size > 0) {
        ssize_t count = read(descriptor, bytes, size);
        if (count <= 0) {
            return count < 0 ? errno : EIO;
        }
        bytes += count;
        size -= (size_t)count;
    }
    return 0;
}

static int add_file(eco_digest *digest, const char *path, char *chunk) {
    int descriptor = -1;
    size_t left = 0;
    int error = open_plain(path, &descriptor, &left);
    if (error) {
        return error;
    }
    eco_digest_integer(digest, left);
    while (!error && left > 0) {
        size_t size = left < CHUNK ? left : CHUNK;
        error = read_fully(descriptor, chunk, size);
        eco_digest_bytes(digest, chunk, size);
        left -= size;
    }
    close(descriptor);
    return error;
}

static int add_files(eco_digest *digest, const char *folder, const json_t *names,
                     eco_arena *arena) {
    char *chunk = eco_arena_take(arena, CHUNK, 1);
    int error = chunk && folder ? 0 : ENOMEM;
    for (size_t i = 0; !error && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        error = name && eco_stays_inside(name)
                    ? add_file(digest, eco_arena_format(arena, "%s/%s", folder, name), chunk)
                    : ENOENT;
    }
    return error;
}

/* Writes the TAIL bytes with which the manifest's text should end, and a zero. The tile's own files
 * are in `folder`. */
static int spell_tail(const eco_tile *tile, const char *folder, const json_t *manifest,
                      const char *text, char *tail, eco_arena *arena) {
    eco_digest digest = tile->folder->identity;
    eco_digest_add(&digest, (eco_digest){tile->column, tile->row});
    eco_digest_bytes(&digest, text, strlen(text) - TAIL);
    const char *shared = eco_arena_format(arena, "%s/" ECO_SHARED, tile->folder->path);
    int error = add_files(&digest, folder, json_object_get(manifest, "files"), arena);
    if (!error) {
        error = add_files(&digest, shared, json_object_get(manifest, "shared_files"), arena);
    }
    eco_digest_spell(digest, tail);
    memcpy(tail + ECO_DIGEST_DIGITS, ENDING, sizeof ENDING);
    return error;
}

static int read_manifest(const eco_tile *tile, eco_arena *arena, char **text, size_t *size) {
    int descriptor = -1;
    int error =
        open_plain(eco_arena_format(arena, "%s/" ECO_MANIFEST, tile->path), &descriptor, size);
    if (error) {
        return error;
    }
    if (*size < TAIL || *size > MOST_MANIFEST_BYTES) {
        error = ENOENT;
    } else {
        *text = eco_arena_clear(arena, *size + 1, 1);
        error = *text ? read_fully(descriptor, *text, *size) : ENOMEM;
    }
    close(descriptor);
    return error;
}

static bool is_foreign(const eco_tile *tile, const json_t *manifest) {
    char identity[ECO_DIGEST_DIGITS + 1];
    eco_digest_spell(tile->folder->identity, identity);
    const char *named = json_string_value(json_object_get(manifest, "bake"));
    return named && strcmp(named, identity) != 0;
}

/* EXDEV for another bake's tile, or else ENOENT if anything is absent or wrong. */
static int verify(const eco_tile *tile, eco_arena *arena) {
    char *text = NULL;
    size_t size = 0;
    int error = read_manifest(tile, arena, &text, &size);
    if (error || !text) {
        return error;
    }
    errno = 0;
    json_t *manifest = strlen(text) == size ? json_loadb(text, size, 0, NULL) : NULL;
    char tail[TAIL + 1];
    if (!manifest) {
        error = errno == ENOMEM ? ENOMEM : ENOENT;
    } else if (is_foreign(tile, manifest)) {
        error = EXDEV;
    } else {
        error = spell_tail(tile, tile->path, manifest, text, tail, arena);
    }
    json_decref(manifest);
    return error || strcmp(text + size - TAIL, tail) == 0 ? error : ENOENT;
}

static bool cannot_read(const char *path, int error, eco_report *report) {
    return error == ENOMEM ? eco_out_of_memory(report)
                           : eco_cannot(report, "read the files of", path, error);
}

eco_tile_state eco_tile_examine(const eco_tile *tile, eco_arena *arena, eco_report *report) {
    if (access(tile->path, F_OK) != 0 && errno == ENOENT) {
        return ECO_TILE_MISSING;
    }
    int error = verify(tile, arena);
    if (error == EXDEV) {
        return ECO_TILE_FOREIGN;
    }
    if (error && error != ENOENT) {
        cannot_read(tile->path, error, report);
        return ECO_TILE_UNKNOWN;
    }
    return error ? ECO_TILE_DAMAGED : ECO_TILE_INTACT;
}

typedef struct tile_output {
    eco_output output;
    const eco_tile *tile;
    bool renamed;
} tile_output;

static const eco_tile *tile_of(const eco_output *output) {
    return ((const tile_output *)output)->tile;
}

/* No name starts with a dot, so the shared files are apart from the tile's own. */
static bool open_file(eco_output *output, eco_file *file) {
    eco_arena *arena = output->arena;
    const char *staging = tile_of(output)->staging;
    const char *path = file->shared
                           ? eco_arena_format(arena, "%s/.%zu", staging, output->file_count)
                           : eco_arena_format(arena, "%s/%s", staging, file->name);
    bool needs_folders = output->file_count == 0 || (!file->shared && strchr(file->name, '/'));
    return (!needs_folders || eco_make_folders(path, NULL, arena, output->report)) &&
           eco_output_stage(output, file, path);
}

/* Moves the shared files, or else the others, into `folder`. */
static bool move_files(eco_output *output, bool shared, const char *folder) {
    bool sound = folder || eco_out_of_memory(output->report);
    for (size_t i = 0; sound && i < output->file_count; i++) {
        const eco_file *file = output->files[i];
        if (file->shared == shared) {
            const char *path = eco_arena_format(output->arena, "%s/%s", folder, file->name);
            sound = eco_make_folders(path, NULL, output->arena, output->report) &&
                    (rename(file->staged, path) == 0 ||
                     eco_cannot(output->report, "replace", path, errno));
        }
    }
    return sound;
}

/* Timings go, since they would differ from run to run. */
static bool write_manifest(eco_output *output, json_t *manifest) {
    const eco_tile *tile = tile_of(output);
    char blank[ECO_DIGEST_DIGITS + 1];
    eco_digest_spell((eco_digest){0}, blank);
    char identity[ECO_DIGEST_DIGITS + 1];
    eco_digest_spell(tile->folder->identity, identity);
    (void)json_object_del(manifest, "timings");
    json_t *place = json_pack("[II]", (json_int_t)tile->column, (json_int_t)tile->row);
    if (json_object_set_new(manifest, "tile", place) != 0 ||
        json_object_set_new(manifest, "bake", json_string(identity)) != 0 ||
        !eco_output_list(output, manifest, true) ||
        json_object_set_new(manifest, "checksum", json_string(blank)) != 0) {
        return eco_out_of_memory(output->report);
    }
    char *text = eco_json_spell(manifest, output->arena, output->report);
    int error = text ? spell_tail(tile, tile->staging, manifest, text, text + strlen(text) - TAIL,
                                  output->arena)
                     : ENOMEM;
    return error ? cannot_read(tile->staging, error, output->report)
                 : eco_output_finish(output, text);
}

static bool commit(eco_output *output, json_t *manifest) {
    tile_output *self = (tile_output *)output;
    const eco_tile *tile = self->tile;
    const char *shared = eco_arena_format(output->arena, "%s/" ECO_SHARED, tile->folder->path);
    if (!move_files(output, true, shared) || !write_manifest(output, manifest)) {
        return false;
    }
    self->renamed = rename(tile->staging, tile->path) == 0;
    /* A damaged tile is mended file by file, which spares what others have put in its folder. */
    if (!self->renamed && (errno == ENOTEMPTY || errno == EEXIST)) {
        return move_files(output, false, tile->path);
    }
    return self->renamed || eco_cannot(output->report, "replace", tile->path, errno);
}

static void close_tile(eco_output *output) {
    if (tile_of(output) && !((const tile_output *)output)->renamed) {
        eco_remove_staging(tile_of(output)->staging);
    }
}

eco_output *eco_output_to_tile(const eco_tile *tile, eco_report *report) {
    static const eco_destination destination = {open_file, commit, close_tile};
    tile_output *self = eco_output_begin(&destination, sizeof *self, report);
    if (!self) {
        return NULL;
    }
    self->tile = tile;
    self->output.prefix = eco_arena_format(self->output.arena, "%s/", tile->path);
    if (!self->output.prefix) {
        eco_output_close(&self->output);
        eco_out_of_memory(report);
        return NULL;
    }
    return &self->output;
}
