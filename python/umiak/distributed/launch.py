"""Runs a script in several ranks on this machine, with `import paddle` meaning umiak.

For several machines, run `python -m umiak script.py` under mpiexec or srun.
"""

from __future__ import annotations

import argparse
import contextlib
import signal
import sys

from umiak.distributed._starting import Ranks, card_list


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m umiak.distributed.launch", description=__doc__)
    add = parser.add_argument
    add("--nproc_per_node", type=int, help="how many ranks (default: one for each GPU, or 1)")
    add("--devices", "--gpus", "--selected_gpus", help="the ranks' cards, such as 0,1")
    add("--log_dir", help="writes workerlog.<rank> there, and shows only rank 0's output")
    add("--run_mode", choices=["collective"], help="the only one")
    add("--nnodes", choices=["1"], help="more are for mpiexec or srun")
    add("--job_id", "--log_level", dest="hint", help="has no effect")
    add("script")
    add("arguments", nargs=argparse.REMAINDER)
    return parser


def launch() -> None:
    """Takes its options from the command line, and exits with 1 if a rank fails."""
    parser = _parser()
    options = parser.parse_args()
    try:
        ranks = Ranks(options.nproc_per_node, card_list(options.devices), options.log_dir)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with contextlib.closing(ranks):
        try:
            ranks.start(["-u", "-m", "umiak", options.script, *options.arguments])
            ranks.wait()
        except (OSError, RuntimeError) as error:
            sys.exit(f"umiak: {error}" + f"; see {options.log_dir}" * bool(options.log_dir))
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    launch()
