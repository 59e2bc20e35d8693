"""A world's mesh as a plugin sees it."""

import numpy

# The twin of an edge that has none.
NONE = 2**32 - 1

# An export that writes each array of the layer `mesh` as it is, and the names of any labels.
DUMP = r"""
#include <ecotone/plugin.h>

static bool put(eco_call *call, const char *name, const void *values, size_t size) {
    eco_file *file = eco_call_create(call, name);
    if (file) {
        eco_file_write(file, values, size);
    }
    return file != NULL;
}

static bool run(eco_call *call, const void *state) {
    const eco_layer *layer = eco_call_layer(call, 0);
    const eco_surface *mesh = eco_call_surface(call, 0);
    eco_file *index = mesh ? eco_call_create(call, "index") : NULL;
    bool sound = index && put(call, "x", mesh->x, 8 * mesh->vertex_count) &&
                 put(call, "z", mesh->z, 8 * mesh->vertex_count) &&
                 put(call, "height", mesh->height, 4 * mesh->vertex_count) &&
                 put(call, "corners", mesh->corners, 12 * mesh->face_count) &&
                 put(call, "twins", mesh->twins, 12 * mesh->face_count);
    for (size_t i = 0; sound && i < layer->attribute_count; i++) {
        const eco_attribute *own = &layer->attributes[i];
        sound = put(call, own->name, mesh->attributes[i],
                    eco_domain_size(mesh, own->domain) * eco_value_size(own->type));
        eco_file_print(index, "\n%s %s", own->name, eco_layer_type_name(own->type));
        for (size_t k = 0; k < own->labels.count; k++) {
            eco_file_print(index, " %s", own->labels.names[k]);
        }
    }
    return sound;
}

static const eco_stage dump = {.name = "dump", .help = "Arrays", .kind = ECO_STAGE_EXPORT,
                               .inputs = ECO_PORTS({"mesh", ECO_MESH, "Any"}), .run = run};
ECO_PLUGIN("dump", .stages = ECO_STAGES(&dump));
"""


class Mesh:
    """What the export `dump` wrote: each array is a member, and `labels` lists each one's names."""

    def __init__(self, folder):
        for name, kind in dict(x="f8", z="f8", height="f4", corners="u4", twins="u4").items():
            setattr(self, name, numpy.fromfile(folder / name, kind))
        self.labels = {}
        for line in (folder / "index").read_text().strip().splitlines():
            name, kind, *labels = line.split()
            values = numpy.fromfile(folder / name,
                                    {"field": "f4", "labels": "u2", "colours": "4u1"}[kind])
            self.labels[name] = labels
            setattr(self, name, numpy.array(labels)[values] if labels else values)
        self.faces = self.corners.reshape(-1, 3)
        self.ends = numpy.roll(self.faces, -1, axis=1).ravel()
        self.lengths = numpy.hypot(self.x[self.ends] - self.x[self.corners],
                                   self.z[self.ends] - self.z[self.corners])
