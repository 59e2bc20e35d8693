/* Output that stays in memory until the caller takes it. */
#include "base/report.h"
#include "engine/manifest.h"
#include "engine/output.h"

#include <stdlib.h>

typedef struct caller_output {
    eco_output output;
    eco_receiver receiver;
} caller_output;

static bool open_file(eco_output *output, eco_file *file) {
    file->stream = open_memstream(&file->bytes, &file->size);
    return file->stream || eco_out_of_memory(output->report);
}

static bool commit(eco_output *output, json_t *manifest) {
    const eco_receiver *receiver = &((caller_output *)output)->receiver;
    bool sound = eco_output_list(output, manifest, false) &&
                 eco_output_finish(output, eco_json_spell(manifest, output->arena, output->report));
    /* A stream that runs out of memory as it closes says so in no other way. */
    for (size_t i = 0; sound && i < output->file_count; i++) {
        sound = output->files[i]->bytes || eco_out_of_memory(output->report);
    }
    for (size_t i = 0; sound && i < output->file_count; i++) {
        eco_file *file = output->files[i];
        sound = receiver->receive(receiver->context, file->name, file->bytes, file->size) ||
                eco_cancelled(output->report);
        free(file->bytes);
        file->bytes = NULL;
    }
    return sound;
}

eco_output *eco_output_to_caller(const eco_receiver *receiver, eco_report *report) {
    static const eco_destination destination = {open_file, commit};
    caller_output *self = eco_output_begin(&destination, sizeof *self, report);
    if (self) {
        self->receiver = *receiver;
    }
    return (eco_output *)self;
}
