import os
import subprocess
import sys


def test_a_character_that_the_terminal_lacks_does_not_lose_the_result():
    code = "from rcd_io.terminal import run; run(lambda: print('b\\xf8r'), 'sqa')"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"b\\xf8r\n"
