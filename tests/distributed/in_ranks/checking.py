"""What the scripts in this folder share. Each is run by every rank of a job."""

import sys

import numpy as np


def same(actual, expected, tolerance=0.0):
    np.testing.assert_allclose(np.asarray(actual), expected, tolerance, tolerance)


def run_checks(namespace):
    """Those that the command line names, or all."""
    for name in sys.argv[1:] or [name for name in namespace if name.startswith("check_")]:
        namespace[name]()
    sys.stdout.write("passed\n")
