/* A slab has records of one size, and goes back to the cache when none is out. Each thread keeps a
 * few of each size on a shelf, so that it seldom takes the lock. */
#include "base/slab.h"

#include <pthread.h>

#include "base/cache.h"
#include "base/common.h"

enum {
    LINE = 64, /* a slab's own fields take one, and each record whole ones */
    CLASSES = (UM_LARGEST_IN_SLAB + sizeof(um_record)) / LINE,
    BATCH = 16,
};

typedef struct um_slab {
    struct um_slab *next;  /* in `open_slabs` */
    struct um_slab **link; /* to it there, or NULL while all its records are out */
    um_record *returned;
    int size_class, lent;
    int uncut; /* where the bytes start that no record has had yet */
} um_slab;

typedef struct {
    um_record *first;
    int count;
} shelf;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static um_slab *open_slabs[CLASSES];

static _Thread_local struct {
    shelf shelves[CLASSES];
    bool is_watched; /* by `exit_key` */
} own;

static pthread_key_t exit_key;
static atomic_bool has_exit_key;

static void lock_slabs(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_slabs(void)
{
    pthread_mutex_unlock(&lock);
}

/* The functions from here to take_back need the lock. */

static void open_slab(um_slab *slab)
{
    slab->link = &open_slabs[slab->size_class];
    if ((slab->next = *slab->link))
        slab->next->link = &slab->next;
    *slab->link = slab;
}

static void close_slab(um_slab *slab)
{
    if ((*slab->link = slab->next))
        slab->next->link = slab->link;
    slab->link = NULL;
}

static um_record *lend(um_slab *slab)
{
    int size = (slab->size_class + 1) * LINE;
    um_record *record = slab->returned;
    if (record) {
        slab->returned = record->next;
    } else {
        record = (um_record *)((char *)slab + slab->uncut);
        record->slab = slab;
        slab->uncut += size;
        um_fetch((char *)record + (ptrdiff_t)BATCH * size, (size_t)size); /* for the next batch */
    }
    slab->lent++;
    if (!slab->returned && slab->uncut + size > UM_SLAB_BYTES)
        close_slab(slab);
    return record;
}

/* A slab that this empties joins `emptied`. */
static void take_back(um_record *record, um_slab **emptied)
{
    um_slab *slab = record->slab;
    record->next = slab->returned;
    slab->returned = record;
    if (!slab->link)
        open_slab(slab);
    if (--slab->lent == 0) {
        close_slab(slab);
        slab->next = *emptied;
        *emptied = slab;
    }
}

/* This lock and the cache's are never held together, since a fork takes both in no set order. */
static void stock(shelf *s, int size_class)
{
    lock_slabs();
    if (!open_slabs[size_class]) {
        unlock_slabs();
        um_slab *slab = um_cache_take_slab();
        if (!slab)
            return;
        *slab = (um_slab){.size_class = size_class, .uncut = LINE};
        lock_slabs();
        open_slab(slab);
    }
    um_record **end = &s->first;
    for (; s->count < BATCH && open_slabs[size_class]; s->count++, end = &(*end)->next)
        *end = lend(open_slabs[size_class]);
    *end = NULL;
    unlock_slabs();
}

static void thin_out(shelf *s, int kept)
{
    um_slab *emptied = NULL;
    lock_slabs();
    for (; s->count > kept; s->count--) {
        um_record *record = s->first;
        s->first = record->next;
        take_back(record, &emptied);
    }
    unlock_slabs();
    for (um_slab *next; emptied; emptied = next) {
        next = emptied->next;
        um_cache_return(emptied);
    }
}

static void clear_shelves(void *unused)
{
    (void)unused;
    for (int size_class = 0; size_class < CLASSES; size_class++)
        thin_out(&own.shelves[size_class], 0);
    own.is_watched = false; /* another key's destructor may yet free a record */
}

__attribute__((constructor)) static void start_slabs(void)
{
    has_exit_key = pthread_key_create(&exit_key, clear_shelves) == 0;
    pthread_atfork(lock_slabs, unlock_slabs, unlock_slabs);
}

/* A thread that ends after the library is unloaded must not call into it. */
__attribute__((destructor)) static void stop_slabs(void)
{
    if (atomic_exchange(&has_exit_key, false))
        pthread_key_delete(exit_key);
}

static shelf *own_shelf(int size_class)
{
    if (__builtin_expect(!own.is_watched, false))
        own.is_watched = has_exit_key && pthread_setspecific(exit_key, &own) == 0;
    return &own.shelves[size_class];
}

um_record *um_slab_take(size_t bytes)
{
    int size_class = (int)((sizeof(um_record) + bytes - 1) / LINE);
    shelf *s = own_shelf(size_class);
    if (!s->first)
        stock(s, size_class);
    um_record *record = s->first;
    if (record) {
        s->first = record->next;
        s->count--;
    }
    return record;
}

void um_slab_return(um_record *record)
{
    shelf *s = own_shelf(record->slab->size_class);
    record->next = s->first;
    s->first = record;
    if (++s->count == 2 * BATCH)
        thin_out(s, BATCH / 2);
}
