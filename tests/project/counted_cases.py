"""`counted_cases.py SUITE [OPTIONS]` runs a unittest file, and prints as JSON what each of its
cases did on a device."""

import json
import sys
import unittest
from pathlib import Path

from umiak import _C

counts = {}


class CountingResult(unittest.TextTestResult):
    def startTest(self, test):
        self.before = _C.device_counts()
        super().startTest(test)

    def stopTest(self, test):
        super().stopTest(test)
        launches, _, _, fallbacks = (b - a for a, b in zip(self.before[:4], _C.device_counts()))
        counts[test.id()] = {"launches": launches, "fallbacks": fallbacks}


class CountingRunner(unittest.TextTestRunner):
    resultclass = CountingResult


if __name__ == "__main__":
    suite = Path(sys.argv[1])
    sys.path.insert(0, str(suite.parent))
    run = unittest.main(suite.stem, argv=sys.argv[1:], testRunner=CountingRunner, exit=False)
    print(json.dumps(counts))
    sys.exit(not run.result.wasSuccessful())
