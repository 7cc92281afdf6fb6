/* Sweeps the CTC and transducer losses and their gradients. */
#include "umiak/alignment.h"

#include "sweep.h"

/* Each row of x holds one frame's classes, for all sequences alike. */
static void calls(void)
{
    um_tensor *x = operand(1, -3, 0);
    bool is_real = pass.dtype >= UM_FLOAT16 && pass.dtype <= UM_FLOAT64;
    um_set_requires_grad(x, is_real);
    um_tensor *labels = um_randint(UM_INTS(3, 4), 0, pass.columns, UM_INT32);
    um_tensor *frames = INDICES(pass.rows, 1, pass.rows), *counts = INDICES(4, 2, 0);
    um_tensor *by_frame = um_expand(um_unsqueeze(x, UM_INTS(1)), UM_INTS(-1, 3, -1));
    um_tensor *by_state = um_expand(um_unsqueeze(x, UM_INTS(1)), UM_INTS(3, -1, 5, -1));
    um_tensor *ctc = um_ctc_loss(by_frame, labels, frames, counts, 0, true);
    OBSERVE(ctc);
    um_tensor *rnnt = um_rnnt_loss(by_state, labels, frames, counts, pass.columns - 1, 0.5);
    OBSERVE(rnnt);
    if (is_real) {
        OBSERVE(gradient(ctc, x, 0));
        OBSERVE(gradient(rnnt, x, 0));
    }
}

int main(void)
{
    return sweep_all(calls);
}
