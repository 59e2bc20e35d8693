/* Gathers a world's layers on the vertices, faces and edges of its mesh, for other tools to use. */
#include <ecotone/plugin.h>

enum { HEIGHT, RIVERS };
enum { WATER, EDGE, FLOW, OWN_ATTRIBUTES };
enum { ON_LAND, ON_WATER };
enum { COAST, PLAIN, RIVER };

typedef struct state {
    size_t attribute_count;
    size_t first_of_faces;          /* the attributes of vertices come before it */
    int inputs[ECO_MAX_ATTRIBUTES]; /* by attribute */
    int sea;                        /* an input, or -1 */
    int flow;                       /* an attribute of the rivers, or -1 */
} state;

static bool carry_layer(eco_setup *setup, state *self, const eco_value *name, eco_domain domain) {
    int input =
        eco_setup_input(setup, name->text, domain == ECO_PER_FACE ? ECO_ON_DEMAND : 0, name->place);
    int attribute = eco_setup_carry(setup, 0, name->key, domain, input, name->key_place);
    if (attribute < 0) {
        return false;
    }
    self->inputs[attribute] = input;
    self->attribute_count = (size_t)attribute + 1;
    return true;
}

static bool carry_layers(eco_setup *setup, state *self, const char *key, eco_domain domain) {
    const eco_value *names = eco_get(setup->with, key);
    bool sound = true;
    for (size_t i = 0; i < eco_count(names); i++) {
        sound &= carry_layer(setup, self, names->items[i], domain);
    }
    return sound;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    self->attribute_count = OWN_ATTRIBUTES;
    bool sound = carry_layers(setup, self, "vertices", ECO_PER_VERTEX);
    self->first_of_faces = self->attribute_count;
    sound &= carry_layers(setup, self, "faces", ECO_PER_FACE);
    const eco_value *sea = eco_get(setup->with, "sea");
    self->sea =
        sea ? eco_setup_typed_input(setup, sea->text, ECO_FIELD, ECO_ON_DEMAND, sea->place) : -1;
    const eco_layer *rivers = eco_setup_layer(setup, RIVERS);
    self->flow = rivers ? eco_attribute_typed(rivers, "flow", ECO_FIELD) : -1;
    return sound && (!sea || self->sea >= 0);
}

/* What is left of the mesh without the sites that lie outside the world. Its border is in. */
typedef struct cut {
    size_t vertex_count;
    size_t face_count;
    uint32_t *vertices; /* by site; ECO_MESH_NONE if it is dropped */
    uint32_t *sites;    /* by vertex */
    uint32_t *faces;    /* by the mesh's face; ECO_MESH_NONE if it is dropped */
} cut;

static bool cut_mesh(const eco_call *call, cut *kept) {
    enum { INSIDE = 1, USED = 2 };
    const eco_mesh *mesh = &call->mesh->mesh;
    eco_area area = call->area;
    size_t count = mesh->sites.count;
    *kept = (cut){0, 0, ECO_TAKE(call->scratch, uint32_t, count),
                  ECO_TAKE(call->scratch, uint32_t, count),
                  ECO_TAKE(call->scratch, uint32_t, mesh->face_count)};
    uint8_t *marks = ECO_TAKE(call->scratch, uint8_t, count);
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    for (size_t site = 0; site < count; site++) {
        double x = mesh->sites.x[site];
        double z = mesh->sites.z[site];
        marks[site] =
            x >= area.x && x <= area.x + area.width && z >= area.z && z <= area.z + area.depth;
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *corners = mesh->corners + 3 * face;
        bool whole = marks[corners[0]] & marks[corners[1]] & marks[corners[2]] & INSIDE;
        kept->faces[face] = whole ? (uint32_t)kept->face_count++ : ECO_MESH_NONE;
        for (size_t k = 0; whole && k < 3; k++) {
            marks[corners[k]] = INSIDE | USED;
        }
    }
    for (uint32_t site = 0; site < count; site++) {
        kept->sites[kept->vertex_count] = site;
        kept->vertices[site] = marks[site] & USED ? (uint32_t)kept->vertex_count++ : ECO_MESH_NONE;
    }
    return true;
}

static uint32_t kept_edge(const cut *kept, uint32_t edge) {
    uint32_t face = edge == ECO_MESH_NONE ? edge : kept->faces[edge / 3];
    return face == ECO_MESH_NONE ? face : 3 * face + edge % 3;
}

static void copy_mesh(const eco_call *call, const state *self, const cut *kept,
                      eco_surface *surface) {
    const eco_mesh *mesh = &call->mesh->mesh;
    for (size_t vertex = 0; vertex < kept->vertex_count; vertex++) {
        surface->x[vertex] = mesh->sites.x[kept->sites[vertex]];
        surface->z[vertex] = mesh->sites.z[kept->sites[vertex]];
    }
    eco_read_picked(kept->vertex_count, kept->sites, call->in[HEIGHT], sizeof(float),
                    surface->height);
    for (size_t i = OWN_ATTRIBUTES; i < self->first_of_faces; i++) {
        size_t size = eco_value_size(eco_call_layer(call, self->inputs[i])->type);
        eco_read_picked(kept->vertex_count, kept->sites, call->in[self->inputs[i]], size,
                        surface->attributes[i]);
    }
    for (size_t face = 0, edge = 0; face < mesh->face_count; face++) {
        for (size_t k = 0; kept->faces[face] != ECO_MESH_NONE && k < 3; k++, edge++) {
            surface->corners[edge] = kept->vertices[mesh->corners[3 * face + k]];
            surface->twins[edge] = kept_edge(kept, mesh->twins[3 * face + k]);
        }
    }
}

/* Fills in `count` faces from `first` on, which were `faces` in the whole mesh. */
static bool sample_faces(eco_call *call, const state *self, eco_surface *surface, size_t first,
                         size_t count, const uint32_t *faces) {
    size_t carried = self->attribute_count - self->first_of_faces;
    int inputs[ECO_MAX_ATTRIBUTES];
    const void *values[ECO_MAX_ATTRIBUTES] = {0};
    memcpy(inputs, self->inputs + self->first_of_faces, carried * sizeof *inputs);
    inputs[carried] = self->sea;
    if (!eco_call_sample_faces(call, count, faces, carried + (self->sea >= 0), inputs, values)) {
        return false;
    }
    for (size_t i = 0; i < carried; i++) {
        size_t size = eco_value_size(eco_call_layer(call, inputs[i])->type);
        memcpy((char *)surface->attributes[self->first_of_faces + i] + first * size, values[i],
               count * size);
    }
    const float *sea = values[carried];
    eco_label *water = (eco_label *)surface->attributes[WATER] + first;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *own = surface->corners + 3 * (first + i);
        float level = sea ? sea[i] : eco_facet_mean(surface->height, own[0], own[1], own[2]);
        water[i] = level < 0 ? ON_WATER : ON_LAND;
    }
    return true;
}

static bool fill_faces(eco_call *call, const state *self, const cut *kept, eco_surface *surface) {
    /* Enough for many threads to share, and few enough to reuse the same warm memory. */
    const size_t most = 16384 * (size_t)call->parallel->threads;
    uint32_t *faces = ECO_TAKE(call->scratch, uint32_t, most);
    bool sound = faces != NULL;
    for (size_t first = 0, face = 0; sound && first < surface->face_count; first += most) {
        size_t count = 0;
        for (; count < most && first + count < surface->face_count; face++) {
            faces[count] = (uint32_t)face;
            count += kept->faces[face] != ECO_MESH_NONE;
        }
        eco_mark mark = eco_arena_mark(call->scratch);
        sound = sample_faces(call, self, surface, first, count, faces);
        eco_arena_rewind(call->scratch, mark);
    }
    return sound;
}

static void mark_coasts(eco_surface *surface) {
    const eco_label *water = surface->attributes[WATER];
    eco_label *kinds = surface->attributes[EDGE];
    for (size_t edge = 0; edge < 3 * surface->face_count; edge++) {
        uint32_t twin = surface->twins[edge];
        kinds[edge] = twin != ECO_MESH_NONE && water[twin / 3] != water[edge / 3] ? COAST : PLAIN;
    }
    memset(surface->attributes[FLOW], 0, 3 * surface->face_count * sizeof(float));
}

/* The half-edge from one site to another, or ECO_MESH_NONE. */
static uint32_t find_edge(const eco_mesh *mesh, uint32_t from, uint32_t to) {
    uint32_t edge = mesh->spokes[from];
    while (edge != ECO_MESH_NONE && mesh->corners[eco_next_edge(edge)] != to) {
        edge = eco_next_spoke(mesh, edge);
        edge = edge == mesh->spokes[from] ? ECO_MESH_NONE : edge;
    }
    return edge;
}

static void mark_river(eco_surface *surface, uint32_t edge, float flow) {
    const eco_label *water = surface->attributes[WATER];
    eco_label *kinds = surface->attributes[EDGE];
    if (edge != ECO_MESH_NONE && kinds[edge] != COAST && water[edge / 3] == ON_LAND) {
        kinds[edge] = RIVER;
        ((float *)surface->attributes[FLOW])[edge] = flow;
    }
}

static bool mark_rivers(eco_call *call, const state *self, const cut *kept, eco_surface *surface) {
    const eco_shapes *lines = eco_call_shapes(call, RIVERS, call->area);
    if (!lines || lines->count == 0) {
        return lines != NULL;
    }
    eco_batch vertices = eco_batch_points(lines->count, lines->x, lines->z);
    const uint32_t *sites = eco_call_nearest_sites(call, &vertices);
    const float *flows = self->flow >= 0 ? lines->attributes[self->flow] : NULL;
    const eco_mesh *mesh = &call->mesh->mesh;
    for (size_t line = 0; sites && line < lines->line_count; line++) {
        size_t last = lines->first[line];
        for (size_t i = last + 1; i < lines->first[line + 1]; i++) {
            if (lines->x[i] != mesh->sites.x[sites[i]] || lines->z[i] != mesh->sites.z[sites[i]]) {
                continue;
            }
            float flow = flows ? flows[last] : 0;
            mark_river(surface, kept_edge(kept, find_edge(mesh, sites[last], sites[i])), flow);
            mark_river(surface, kept_edge(kept, find_edge(mesh, sites[i], sites[last])), flow);
            last = i;
        }
    }
    return sites != NULL;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    if (!call->mesh) {
        return eco_error(call->report, call->place,
                         "a grid cannot be baked; place sites with a stage such as "
                         "\"poisson_sites\", and give neither the world nor this stage a grid");
    }
    cut kept;
    eco_surface *surface = cut_mesh(call, &kept)
                               ? eco_call_emit_surface(call, 0, kept.vertex_count, kept.face_count)
                               : NULL;
    if (!surface) {
        return false;
    }
    copy_mesh(call, self, &kept, surface);
    if (!fill_faces(call, self, &kept, surface)) {
        return false;
    }
    mark_coasts(surface);
    return !eco_call_layer(call, RIVERS) || kept.face_count == 0 ||
           mark_rivers(call, self, &kept, surface);
}

static const eco_stage bake = {
    .name = "bake",
    .help =
        "The triangles that lie within the world, with layers on their vertices, faces and edges",
    .kind = ECO_STAGE_REGION,
    .inputs =
        ECO_PORTS({"height", ECO_FIELD, "Metres"},
                  {"rivers", ECO_LINES, "Those that run `along_edges` mark them", ECO_OPTIONAL}),
    .outputs = ECO_PORTS(
        {"mesh", ECO_MESH, "With these attributes, and those of `vertices` and `faces`",
         .attributes = ECO_PORTS(
             {"water", ECO_LABELS, "Of a face", .labels = "land water", .domain = ECO_PER_FACE},
             {"edge", ECO_LABELS, "Of a half-edge and of its twin", .labels = "coast plain river",
              .domain = ECO_PER_EDGE},
             {"flow", ECO_FIELD, "The `flow` of a half-edge's river, else 0",
              .domain = ECO_PER_EDGE})}),
    .params = ECO_PARAMS({"vertices", ECO_MAP, "By attribute, a layer to read at each vertex",
                          .item = ECO_ITEM(ECO_TEXT)},
                         {"faces", ECO_MAP, "By attribute, a layer to read at each face's middle",
                          .item = ECO_ITEM(ECO_TEXT)},
                         {"sea", ECO_TEXT,
                          "A field that is below 0 at the middle of the faces that are water; by "
                          "default their mean height"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("bake", .stages = ECO_STAGES(&bake));
