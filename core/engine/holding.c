#include "engine/holding.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* More regions than meet in a tile. A step with an overlap reads more, and so do charts. */
    FEW = 6,
    MANY = 32
};

/* The most recently used comes first. */
struct eco_held {
    eco_entry *entries[MANY];
};

eco_entry *eco_obtain_held(eco_worker *worker, const eco_cell *cell, eco_maker *make) {
    eco_request *request = worker->request;
    eco_entry *entry = eco_worker_obtain(worker, cell, make);
    if (!entry) {
        return NULL;
    }
    size_t most = cell->node == request->plan->charts || cell->node->overlap > 0 ? MANY : FEW;
    eco_ledger *ledger = &request->ledgers[cell->node->index];
    eco_entry *dropped = entry;
    pthread_mutex_lock(&request->holding_lock);
    ledger->held = ledger->held ? ledger->held : calloc(1, sizeof *ledger->held);
    bool room = ledger->held != NULL;
    if (room) {
        eco_entry **entries = ledger->held->entries;
        size_t place = 0;
        while (place + 1 < most && entries[place] != entry) {
            place++;
        }
        dropped = entries[place];
        memmove(entries + 1, entries, place * sizeof(eco_entry *));
        entries[0] = entry;
    }
    if (room && dropped != entry) {
        eco_cache_pin_again(request->world->cache, entry);
    }
    pthread_mutex_unlock(&request->holding_lock);
    if (dropped != entry || !room) {
        eco_cache_unpin(request->world->cache, dropped);
    }
    return room || eco_worker_starved(worker) ? entry : NULL;
}

void eco_ledger_release(eco_ledger *ledger, eco_cache *cache) {
    for (size_t i = MANY; ledger->held && i-- > 0;) {
        eco_cache_unpin(cache, ledger->held->entries[i]);
    }
    free(ledger->held);
    eco_cache_unpin(cache, ledger->region);
}
