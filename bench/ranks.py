"""What a second rank gains: `ranks.py ROUNDS`, run by two ranks of one thread each.

It prints the seconds of a CNN step when either rank trains alone, when both train one model on as
many images each, and when each trains its own and only waits for the other. The last is the least
that the machine allows: a step lasts as long as the slower core takes. These take turns. Each
counts by its median, since a best turn needs a quiet spell on one core alone, or on two at once.
"""

from __future__ import annotations

import json
import statistics
import sys
import timeit
from typing import Any

import umiak
from growth import cnn, training
from umiak import distributed

STEPS = 9


def main(rounds: int) -> None:
    distributed.init_parallel_env()
    images, rank = umiak.randn([64, 1, 28, 28]), distributed.get_rank()
    alone, together = training(cnn(), images), training(umiak.DataParallel(cnn()), images)

    def side_by_side() -> None:
        alone()
        distributed.barrier()

    seconds: list[list[float]] = [[], [], []]
    for turn in range(rounds):
        for times, step in zip(seconds, [alone, together, side_by_side]):
            if rank == turn % 2 or step is not alone:
                times += timeit.repeat(step, number=1, repeat=STEPS)
            distributed.barrier()
    distributed.all_gather_object(both := list[Any](), seconds)
    if rank == 0:
        print(json.dumps([statistics.median(first + second) for first, second in zip(*both)]))


if __name__ == "__main__":
    main(int(sys.argv[1]))
