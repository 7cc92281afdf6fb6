/* Small records, cut from slabs of the cache's huge pages. A long tape or program is tens of
 * megabytes of them, which malloc would spread over small pages, give back, and fault in again. */
#ifndef UM_BASE_SLAB_H
#define UM_BASE_SLAB_H

#include <stddef.h>

/* Sits before a record's bytes. */
typedef struct um_record {
    _Alignas(max_align_t) struct um_slab *slab; /* NULL for one from malloc */
    struct um_record *next;                     /* while it is free */
} um_record;

enum { UM_LARGEST_IN_SLAB = 1024 - sizeof(um_record) };

/* NULL, with no error set, if there is no memory. */
um_record *um_slab_take(size_t bytes);

/* Any thread may return a record. */
void um_slab_return(um_record *record);

#endif
