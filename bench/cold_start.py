"""A process that runs a model once: `cold_start.py FRAMEWORK VARIANT MODEL INPUT.npy OUTPUT.npy`.

Its last line has the time at which the result was ready, and its peak resident bytes until then.
"""

from __future__ import annotations

import resource
import sys
import time

import numpy as np

from predictors import OPENERS


def peak_resident_bytes() -> int:
    if sys.platform == "linux":
        # Here `ru_maxrss` would start from the size of the parent process.
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))
    else:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main(framework: str, variant: str, model: str, input_path: str, output_path: str) -> None:
    x = np.load(input_path)
    predict = OPENERS[framework][variant](model, x.shape)
    y = predict(x)
    print(time.clock_gettime(time.CLOCK_MONOTONIC), peak_resident_bytes())
    np.save(output_path, y)


if __name__ == "__main__":
    main(*sys.argv[1:])
