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
