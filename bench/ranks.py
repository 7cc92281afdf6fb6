"""What a second rank gains: `ranks.py ROUNDS`, run by two ranks of one thread each.

The first rank prints the seconds of a CNN step when it trains alone, and when both train, on as
many images each. The two take turns. Each counts by its median, since a best turn would need a
quiet spell on one core in the first case, and on two at once in the second.
"""

from __future__ import annotations

import json
import statistics
import sys
import timeit

import umiak
from growth import cnn, training
from umiak import distributed

STEPS = 9


def main(rounds: int) -> None:
    distributed.init_parallel_env()
    images, is_first = umiak.randn([64, 1, 28, 28]), distributed.get_rank() == 0
    alone, together = training(cnn(), images), training(umiak.DataParallel(cnn()), images)
    seconds: list[list[float]] = [[], []]
    for _ in range(rounds):
        for times, step in zip(seconds, [alone, together]):
            if is_first or step is together:
                times += timeit.repeat(step, number=1, repeat=STEPS)
            distributed.barrier()
    if is_first:
        print(json.dumps(list(map(statistics.median, seconds))))


if __name__ == "__main__":
    main(int(sys.argv[1]))
