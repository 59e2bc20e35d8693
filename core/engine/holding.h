/* A request on an endless world may pass through more regions than memory holds, so it cannot pin
 * them all. It pins the last few of each step, so that however small the cache, the reads of one
 * tile and of its neighbours simulate nothing twice. */
#ifndef ECO_ENGINE_HOLDING_H
#define ECO_ENGINE_HOLDING_H

#include "engine/request.h"

/* As eco_worker_obtain; the request also holds the entry for a while. */
eco_entry *eco_obtain_held(eco_worker *worker, const eco_cell *cell, eco_maker *make);
/* Lets go of all that a ledger pins. */
void eco_ledger_release(eco_ledger *ledger, eco_cache *cache);

#endif
