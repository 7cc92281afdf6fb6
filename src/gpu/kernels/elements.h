/* The dtypes that are not complex. For one of their names, STORED is an element in memory, WORKING
 * is what it is computed in, and GET and PUT go between the two. */
#define STORED(dtype) PASTE(stored_, dtype)
#define WORKING(dtype) PASTE(working_, dtype)
#define GET(dtype, element) PASTE(widen_, dtype)(element)
#define PUT(dtype, value) PASTE(narrow_, dtype)(value)

FUNCTION uint16_t bfloat16_of_float(float value)
{
    uint32_t bits = bits_of_float(value);
    return (uint16_t)((value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#define DEFINE_ELEMENT(dtype, stored, working, widened, narrowed) \
    typedef stored stored_##dtype; \
    typedef working working_##dtype; \
    FUNCTION working widen_##dtype(stored x) \
    { \
        return widened; \
    } \
    FUNCTION stored narrow_##dtype(working x) \
    { \
        return (stored)(narrowed); \
    }

DEFINE_ELEMENT(bool, uint8_t, int32_t, x, x != 0)
DEFINE_ELEMENT(uint8, uint8_t, int32_t, x, x)
DEFINE_ELEMENT(int8, int8_t, int32_t, x, x)
DEFINE_ELEMENT(int16, int16_t, int32_t, x, x)
DEFINE_ELEMENT(int32, int32_t, int32_t, x, x)
DEFINE_ELEMENT(int64, int64_t, int64_t, x, x)
DEFINE_ELEMENT(float16, uint16_t, float, float_of_half(x), half_of_float(x))
DEFINE_ELEMENT(bfloat16, uint16_t, float, float_of_bits((uint32_t)x << 16), bfloat16_of_float(x))
DEFINE_ELEMENT(float32, float, float, x, x)
DEFINE_ELEMENT(float64, double, double, x, x)

/* A variant with one dtype says `T sum = get(x[i])` and `out[i] = put(sum)`, of pointers to S. */
#ifdef DTYPE
typedef STORED(DTYPE) S;
typedef WORKING(DTYPE) T;
#define get(element) GET(DTYPE, element)
#define put(value) PUT(DTYPE, value)
#endif
