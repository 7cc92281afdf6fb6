/* A pack is PACK neighbouring elements, which move in accesses of up to 16 bytes. A kernel whose
 * packs are all whole and aligned just points to them. Any other loads them from a piece. */
#ifdef PACK
#define FOR_PACK(i) FOR_TIMES (i, PACK)

/* Slot i is element start + i * step. Only the slots from `first` up to `end` may be touched. */
typedef struct {
    int64_t start, step;
    int first, end;
} piece;

FUNCTION bool has_slot(piece p, int slot)
{
    return slot >= p.first && slot < p.end;
}

#define PACK_ALIGNMENT(type) LEAST(PACK * sizeof(type), 16)
#define IS_WIDE(p, slot, address) \
    ((p).step == 1 && (slot) >= (p).first && (slot) + PACK <= (p).end && \
     (size_t)(address) % PACK_ALIGNMENT(*(address)) == 0)

#define DEFINE_PACK(name, type) \
    typedef struct __attribute__((aligned(PACK_ALIGNMENT(type)))) { \
        type at[PACK]; \
    } name; \
    FUNCTION name name##_of(type element) \
    { \
        name v; \
        FOR_PACK (i) \
            v.at[i] = element; \
        return v; \
    } \
    FUNCTION name load_##name(GLOBAL const type *x, piece p, int slot, type fill) \
    { \
        x += p.start + slot * p.step; \
        if (IS_WIDE(p, slot, x)) \
            return *(GLOBAL const name *)x; \
        name v; \
        FOR_PACK (i) \
            v.at[i] = has_slot(p, slot + i) ? x[i * p.step] : fill; \
        return v; \
    } \
    FUNCTION void store_##name(GLOBAL type *x, piece p, int slot, name v) \
    { \
        x += p.start + slot * p.step; \
        if (IS_WIDE(p, slot, x)) \
            *(GLOBAL name *)x = v; \
        else \
            FOR_PACK (i) \
                if (has_slot(p, slot + i)) \
                    x[i * p.step] = v.at[i]; \
    }

/* Pack `number` of a dense run of `length` elements from `start` on. */
FUNCTION piece pack_in_run(int64_t start, int64_t length, int64_t number)
{
    piece p = {start + number * PACK, 1, 0, (int)LEAST(length - number * PACK, (int64_t)PACK)};
    return p;
}

#if defined DTYPE || defined INPUT
DEFINE_PACK(pack, S)
#endif
#endif
