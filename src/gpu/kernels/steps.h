/* Where a sequence lies in a batch, which is ragged or padded. */

/* Steps are counted over the whole batch, padding included. */
typedef struct {
    int64_t first, length;
} steps;

/* A length that is not from `least` to `most` is a fault, and counts as 0. */
FUNCTION int64_t checked_length(int64_t length, int64_t least, int64_t most, GLOBAL um_fault *fault)
{
    if (length >= least && length <= most)
        return length;
    report_fault(fault, UM_FAULT_LENGTH, length, most);
    return 0;
}

/* `cuts` has the lengths of sequences that are padded to `padded` steps, or if that is negative,
 * the offsets of ragged ones. */
FUNCTION steps steps_of(GLOBAL const int64_t *cuts, int64_t padded, int64_t sequence,
                        GLOBAL um_fault *fault)
{
    steps s;
    s.first = padded < 0 ? cuts[sequence] : sequence * padded;
    s.length = padded < 0 ? cuts[sequence + 1] - s.first
                          : checked_length(cuts[sequence], 0, padded, fault);
    return s;
}

/* A label that is not one of the classes is a fault, and counts as 0. */
FUNCTION int64_t checked_label(int64_t label, int64_t classes, GLOBAL um_fault *fault)
{
    if (label >= 0 && label < classes)
        return label;
    report_fault(fault, UM_FAULT_LABEL, label, classes);
    return 0;
}
