/* The sites along each river. A course is traced from its mouth up its largest branch, and the
 * other branches become tributaries, so every trunk comes before what joins it. */
#include "hydrology/waters.h"

enum {
    LEAST_SITES = 5, /* a shorter brook would be a barb on its trunk */
    MOST_STEPS_OFFSHORE = 32
};

/* A course that waits to be traced. */
typedef struct branch {
    uint32_t site; /* its last before the mouth */
    uint32_t trunk;
    uint32_t confluence;
} branch;

typedef struct tracing {
    eco_water_job *job;
    eco_ring ring;
    size_t branch_count;
    branch *branches;
} tracing;

/* A site is a river where `values` has at least `least`. */
typedef struct threshold {
    const float *values;
    float least;
} threshold;

ECO_INLINE threshold threshold_of(const eco_water_job *job) {
    float least = job->rules->source_area + job->rules->source_sites * job->spacing * job->spacing;
    return job->fed ? (threshold){job->fed, 1} : (threshold){job->flow, least};
}

ECO_INLINE bool is_river(threshold rivers, uint32_t site) {
    return rivers.values[site] >= rivers.least;
}

static bool add_branch(tracing *work, branch found) {
    work->branches =
        eco_arena_grow(work->job->arena, work->branches, work->branch_count, sizeof found);
    if (work->branches) {
        work->branches[work->branch_count++] = found;
    }
    return work->branches != NULL;
}

static bool add_site(eco_water_job *job, uint32_t site) {
    job->paths = eco_arena_grow(job->arena, job->paths, job->path_length, sizeof site);
    if (job->paths) {
        job->paths[job->path_length++] = site;
    }
    return job->paths != NULL;
}

static bool find_mouths(tracing *work) {
    const eco_water_job *job = work->job;
    threshold rivers = threshold_of(job);
    for (uint32_t site = 0, count = (uint32_t)job->graph->count; site < count; site++) {
        if (!is_river(rivers, site) || job->receivers[site] == site) {
            continue;
        }
        uint32_t receiver = job->receivers[site];
        /* A region has no edge to leave by: where it has no room for a lake, it has no river. */
        bool ends = eco_is_wet(job, receiver)
                        ? job->still[receiver] != job->still[site]
                        : job->receivers[receiver] == receiver && !job->bordered;
        if (ends && !add_branch(work, (branch){site, ECO_NO_INDEX, 0})) {
            return false;
        }
    }
    return true;
}

static bool is_listed(const uint32_t *sites, size_t count, uint32_t site) {
    while (count > 0 && sites[count - 1] != site) {
        count--;
    }
    return count > 0;
}

/* Lists `site` and, if it is wet, the way from it to open water, or failing that to the first deep;
 * returns how many. An inlet can be narrower than its river, which must not end in a waist. */
static size_t wade_out(tracing *work, uint32_t site, uint32_t *sites) {
    const eco_water_job *job = work->job;
    const float *height = job->land->height;
    size_t count = 1;
    size_t descent = 1;
    sites[0] = site;
    while (eco_is_wet(job, site) && count <= MOST_STEPS_OFFSHORE) {
        uint32_t deepest = ECO_NO_INDEX;
        bool open = true;
        eco_ring_move(&work->ring, site);
        for (size_t k = 0; k < work->ring.count; k++) {
            uint32_t other = work->ring.sites[k];
            bool same = job->still[other] == job->still[site];
            bool deeper = deepest == ECO_NO_INDEX || height[other] < height[deepest];
            deepest = same && deeper && !is_listed(sites, count, other) ? other : deepest;
            open = open && same;
        }
        if (open) {
            return count;
        }
        if (deepest == ECO_NO_INDEX || (job->graph->flags[deepest] & ECO_SITE_FIXED)) {
            break;
        }
        descent += descent == count && height[deepest] < height[site];
        sites[count++] = site = deepest;
    }
    return descent;
}

/* Sets `*site` to its largest donor that is a river, if any, and queues the others. */
static bool step_upstream(tracing *work, uint32_t *site) {
    const eco_water_job *job = work->job;
    uint32_t largest = ECO_NO_INDEX;
    eco_ring_move(&work->ring, *site);
    for (size_t k = 0; k < work->ring.count; k++) {
        uint32_t other = work->ring.sites[k];
        if (job->receivers[other] != *site || !is_river(threshold_of(job), other)) {
            continue;
        }
        bool larger = largest == ECO_NO_INDEX || job->flow[other] > job->flow[largest];
        branch side = {larger ? largest : other, (uint32_t)job->course_count,
                       (uint32_t)job->path_length - 1};
        largest = larger ? other : largest;
        if (side.site != ECO_NO_INDEX && !add_branch(work, side)) {
            return false;
        }
    }
    *site = largest;
    return true;
}

static eco_label end_of(const eco_water_job *job, branch start) {
    float level = job->still[job->receivers[start.site]];
    if (start.trunk != ECO_NO_INDEX) {
        return ECO_ENDS_RIVER;
    }
    return level > 0 ? ECO_ENDS_LAKE : level == 0 ? ECO_ENDS_SEA : ECO_ENDS_EDGE;
}

static bool add_offshore(tracing *work, uint32_t site, bool outward) {
    uint32_t sites[MOST_STEPS_OFFSHORE + 1];
    size_t count = wade_out(work, site, sites);
    for (size_t i = 0; i < count; i++) {
        if (!add_site(work->job, sites[outward ? i : count - 1 - i])) {
            return false;
        }
    }
    return true;
}

static bool trace(tracing *work, branch start) {
    eco_water_job *job = work->job;
    eco_course course = {.first_site = (uint32_t)job->path_length,
                         .ends = end_of(job, start),
                         .trunk = start.trunk,
                         .confluence = start.confluence};
    size_t branches_before = work->branch_count;
    /* Along edges a brook of one step is no barb, and on a coarse mesh it is a long one. */
    size_t least = job->rules->along_edges ? 1 : LEAST_SITES;
    size_t dry_sites = 0;
    uint32_t site = start.site;
    if (!add_offshore(work, job->receivers[site], false)) {
        return false;
    }
    for (; site != ECO_NO_INDEX && !eco_is_wet(job, site); dry_sites++) {
        if (!add_site(job, site) || !step_upstream(work, &site)) {
            return false;
        }
    }
    bool leaves_lake = site != ECO_NO_INDEX;
    if (leaves_lake && !add_offshore(work, site, true)) {
        return false;
    }
    if (dry_sites < least && !leaves_lake && !job->fed && work->branch_count == branches_before) {
        return true;
    }
    course.site_count = (uint32_t)job->path_length - course.first_site;
    job->courses = eco_arena_grow(job->arena, job->courses, job->course_count, sizeof course);
    if (job->courses) {
        job->courses[job->course_count++] = course;
    }
    return job->courses != NULL;
}

bool eco_trace_courses(eco_water_job *job) {
    tracing work = {.job = job, .ring = eco_ring_of(job->graph)};
    bool done = find_mouths(&work);
    for (size_t i = 0; done && i < work.branch_count; i++) {
        done = trace(&work, work.branches[i]);
    }
    return done;
}
