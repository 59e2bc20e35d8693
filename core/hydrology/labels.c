/* Which pit each site's water runs to, found by pointer jumping. */
#include "hydrology/drain.h"

#include <ecotone/maths.h>
#include <string.h>

enum { WORD = sizeof(uint64_t), RUN = 32 };

uint32_t eco_list_marked(const eco_drain_job *job, const eco_band *band, uint8_t mark) {
    const uint8_t *marks = job->marks;
    uint32_t *list = job->lists + band->begin;
    uint32_t count = 0;
    uint32_t site = band->begin;
    /* Marks are rare, so 64 at a time are packed into bits; the multiplication gathers them. */
    for (; site + WORD * WORD <= band->end; site += WORD * WORD) {
        uint64_t bits = 0;
        for (size_t i = 0; i < WORD; i++) {
            uint64_t word = 0;
            memcpy(&word, marks + site + i * WORD, WORD);
            word = (word >> __builtin_ctz(mark)) & 0x0101010101010101U;
            bits |= (word * 0x0102040810204080U) >> 56 << (i * WORD);
        }
        for (; bits; bits &= bits - 1) {
            list[count++] = site + (uint32_t)__builtin_ctzll(bits);
        }
    }
    for (; site < band->end; site++) {
        if (marks[site] & mark) {
            list[count++] = site;
        }
    }
    return count;
}

/* Each label skips to its own label's. In sweep order that settles, at once, every path that runs
 * against the sweep, and halves the others. Returns whether all of the run have reached slots. */
ECO_INLINE bool jump_run(uint32_t *labels, size_t begin, size_t count, bool backward,
                         uint32_t first_slot) {
    uint32_t *run = labels + begin;
    uint32_t unsettled = 0;
    for (size_t i = 0; i < count; i++) {
        unsettled |= run[i] - first_slot;
    }
    if (unsettled >> 31 == 0) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = backward ? count - 1 - i : i;
        run[at] = labels[run[at]];
    }
    return false;
}

ECO_INLINE bool sweep(uint32_t *labels, const eco_band *band, bool backward) {
    size_t runs = (band->end - band->begin) / RUN;
    size_t rest = band->begin + runs * RUN;
    bool settled = jump_run(labels, rest, band->end - rest, backward, band->first_slot);
    for (size_t i = 0; i < runs; i++) {
        size_t begin = band->begin + (backward ? runs - 1 - i : i) * RUN;
        settled &= jump_run(labels, begin, RUN, backward, band->first_slot);
    }
    return settled;
}

void eco_label_band(const eco_drain_job *job, eco_band *band) {
    uint32_t *labels = job->labels;
    band->end_count = eco_list_marked(job, band, ECO_DRAIN_END);
    labels[band->first_slot] = band->first_slot;
    for (uint32_t i = 0; i < band->end_count; i++) {
        uint32_t slot = band->first_slot + 1 + i;
        labels[job->lists[band->begin + i]] = slot;
        labels[slot] = slot;
    }
    bool settled = false;
    while (!settled) {
        settled = sweep(labels, band, false) || sweep(labels, band, true);
    }
}

/* Gives each pit's slot a basin, and leads each other end's to the slot that its water goes to. */
static void link_slots(eco_drain_job *job, const eco_band *band) {
    job->labels[band->first_slot] = 0;
    for (uint32_t i = 0; i < band->end_count; i++) {
        uint32_t site = job->lists[band->begin + i];
        uint32_t receiver = job->out.receivers[site];
        uint32_t *slot = &job->labels[band->first_slot + 1 + i];
        if (receiver == site) {
            job->floors[job->basin_count] = job->routing->height[site];
            *slot = (uint32_t)job->basin_count++;
        } else {
            *slot = job->labels[receiver];
        }
    }
}

/* Slots are numbered above every basin, which tells a link from a result. */
static void resolve_slot(uint32_t *labels, uint32_t slot, uint32_t lowest_slot) {
    uint32_t basin = slot;
    while (basin >= lowest_slot) {
        basin = labels[basin];
    }
    while (slot >= lowest_slot) {
        uint32_t next = labels[slot];
        labels[slot] = basin;
        slot = next;
    }
}

bool eco_number_basins(eco_drain_job *job) {
    size_t most = 1;
    for (size_t i = 0; i < job->band_count; i++) {
        most += job->bands[i].end_count;
    }
    job->floors = ECO_TAKE(job->scratch, float, most);
    if (!job->floors) {
        return false;
    }
    job->floors[0] = -INFINITY;
    job->basin_count = 1;
    for (size_t i = 0; i < job->band_count; i++) {
        link_slots(job, &job->bands[i]);
    }
    for (size_t i = 0; i < job->band_count; i++) {
        const eco_band *band = &job->bands[i];
        for (uint32_t end = 1; end <= band->end_count; end++) {
            resolve_slot(job->labels, band->first_slot + end, job->bands[0].first_slot);
        }
    }
    return true;
}

/* The band's slots trade their basins for the bits of their levels, which saves a look-up. */
void eco_fill_band(const eco_drain_job *job, const eco_band *band) {
    uint32_t *labels = job->labels;
    for (uint32_t slot = band->first_slot; slot <= band->first_slot + band->end_count; slot++) {
        memcpy(&labels[slot], &job->levels[labels[slot]], sizeof(float));
    }
    const float *restrict height = job->routing->height;
    float *restrict filled = job->out.filled;
    for (size_t site = band->begin, end = band->end; site < end; site++) {
        float level = 0;
        memcpy(&level, &labels[labels[site]], sizeof level);
        filled[site] = eco_max(level, height[site]);
    }
}
