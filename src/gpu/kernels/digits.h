/* Taking a flat index apart. */

/* Of numbers that are not negative. A GPU divides in 64 bits several times as slowly. */
FUNCTION int64_t quotient_of(int64_t number, int64_t divisor)
{
    return (number | divisor) >> 32 ? number / divisor : (uint32_t)number / (uint32_t)divisor;
}

/* Removes the last digit from a number, and returns it. */
FUNCTION int64_t take_digit(int64_t *number, int64_t base)
{
    int64_t whole = *number;
    *number = quotient_of(whole, base);
    return whole - *number * base;
}

/* The same two by a count that the host has prepared, which makes a multiplication of it. */
FUNCTION int64_t over(int64_t number, um_radix radix)
{
    uint32_t low = (uint32_t)number;
    return number >> 31 ? number / radix.count
                        : (high_product_32(low, radix.multiplier) + low) >> radix.shift;
}

FUNCTION int64_t peel(int64_t *number, um_radix radix)
{
    int64_t whole = *number;
    *number = over(whole, radix);
    return whole - *number * radix.count;
}
