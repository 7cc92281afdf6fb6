/* Losses that sum over every alignment of a sequence's frames with its labels. They take
 * log-probabilities, integer labels [batch, most labels] and each sequence's two lengths [batch],
 * and give the negative log-likelihoods [batch]. They have first derivatives only. */
#ifndef UMIAK_ALIGNMENT_H
#define UMIAK_ALIGNMENT_H

#include "umiak/tensor.h"

/* Connectionist temporal classification, of [most frames, batch, classes]. A sequence with too few
 * frames for its labels has no loss. `per_frame` divides each gradient, but not the loss, by the
 * number of frames. */
UM_API um_tensor *um_ctc_loss(um_tensor *log_probs, um_tensor *labels, um_tensor *frame_counts,
                              um_tensor *label_counts, int64_t blank, bool per_frame);

/* um_ctc_loss of logits, as [batch, 1]. If both counts are NULL, the logits [frames, classes] and
 * the labels are ragged, and the result keeps the outer levels of the logits. */
UM_API um_tensor *um_warpctc(um_tensor *logits, um_tensor *labels, um_tensor *frame_counts,
                             um_tensor *label_counts, int64_t blank, bool per_frame);

/* The RNN transducer's loss, of [batch, most frames, most labels + 1, classes]. The gradients of
 * labels, as opposed to blanks, are scaled by 1 + fast_emit. */
UM_API um_tensor *um_rnnt_loss(um_tensor *log_probs, um_tensor *labels, um_tensor *frame_counts,
                               um_tensor *label_counts, int64_t blank, double fast_emit);

#endif
