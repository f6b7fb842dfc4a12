import json
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.experiments.stage import Outcome


@pytest.fixture(scope="package")
def capped():
    """Runs a command under the caps of `capped.py`. A negative status is a signal."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "tests.fuzz.capped"], cwd=ROOT, **pipes) as runner:

        def run(*argv):
            print(json.dumps([*map(str, argv)]), file=runner.stdin, flush=True)
            return Outcome(*json.loads(runner.stdout.readline()))

        yield run
