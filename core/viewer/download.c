/* Exports to the page, through memory: all the files in a zip, or one of them as it is. */
#include "server.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>

/* Enough for the largest landscape that an engine takes whole. */
enum { LONGEST_SIDE = 4097 };

typedef struct parcel {
    eco_report *report;
    FILE *stream;
    const char *only;    /* the file that is wanted; or with NULL, */
    struct archive *zip; /* what holds them all */
    bool filled;
} parcel;

static bool zip_failed(const parcel *self) {
    return eco_error(self->report, ECO_NOWHERE, "cannot make the zip: %s",
                     archive_error_string(self->zip));
}

static bool add_to_zip(void *context, const char *name, const void *bytes, size_t size) {
    const parcel *self = context;
    struct archive_entry *entry = archive_entry_new();
    if (!entry) {
        return eco_out_of_memory(self->report);
    }
    archive_entry_copy_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, time(NULL), 0);
    bool added = archive_write_header(self->zip, entry) >= ARCHIVE_WARN &&
                 archive_write_data(self->zip, bytes, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return added || zip_failed(self);
}

static bool export_zip(eco_exchange *exchange, eco_export *request, parcel *self) {
    self->zip = archive_write_new();
    if (!self->zip) {
        return eco_out_of_memory(self->report);
    }
    request->receiver = (eco_receiver){add_to_zip, self};
    /* It travels no farther than this machine, so compressing it would only be a wait. */
    bool opened = archive_write_set_format_zip(self->zip) == ARCHIVE_OK &&
                  archive_write_zip_set_compression_store(self->zip) == ARCHIVE_OK &&
                  archive_write_set_bytes_per_block(self->zip, 0) == ARCHIVE_OK &&
                  archive_write_open_FILE(self->zip, self->stream) == ARCHIVE_OK;
    bool written = (opened || zip_failed(self)) &&
                   eco_world_export(exchange->world, request, &exchange->listener) &&
                   (archive_write_close(self->zip) == ARCHIVE_OK || zip_failed(self));
    archive_write_free(self->zip);
    return written;
}

static bool keep_if_wanted(void *context, const char *name, const void *bytes, size_t size) {
    parcel *self = context;
    bool wanted = strcmp(name, self->only) == 0;
    self->filled |= wanted;
    return !wanted || fwrite(bytes, 1, size, self->stream) == size ||
           eco_out_of_memory(self->report);
}

static bool export_one(eco_exchange *exchange, eco_export *request, parcel *self) {
    request->receiver = (eco_receiver){keep_if_wanted, self};
    return eco_world_export(exchange->world, request, &exchange->listener) &&
           (self->filled || eco_refuse(exchange, MHD_HTTP_NOT_FOUND,
                                       "this export writes no \"%.200s\"", self->only));
}

bool eco_answer_export(eco_exchange *exchange) {
    const char *format = eco_read_text(exchange, "format");
    const char *layers[ECO_MOST_ITEMS];
    eco_export request = {.formats = &format,
                          .format_count = 1,
                          .layers = layers,
                          .loose_size = eco_optional_text(exchange, "loose", NULL) != NULL};
    if (!format || !eco_read_grid(exchange, LONGEST_SIDE, &request.grid) ||
        !eco_read_list(exchange, "layer", layers, &request.layer_count)) {
        return false;
    }
    parcel self = {exchange->report, open_memstream(&exchange->body, &exchange->size),
                   eco_optional_text(exchange, "file", NULL)};
    if (!self.stream) {
        return eco_out_of_memory(exchange->report);
    }
    exchange->type = self.only ? "application/octet-stream" : "application/zip";
    bool written = (self.only ? export_one : export_zip)(exchange, &request, &self);
    return (fclose(self.stream) == 0 || eco_out_of_memory(exchange->report)) && written;
}
