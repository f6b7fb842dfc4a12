"""Runs `sqa` and `rcd` in processes of their own, under a cap on memory and processor time.

Each line of standard input is a command, and each line of output its outcome. The commands are
forked from this process, so that the imports are paid for once.
"""

import json
import os
import resource
import sys
import tempfile
from pathlib import Path

import rcd_io.xlsx  # noqa: F401
import sqa_prompts.calibration
import sqa_prompts.cli
import sqa_prompts.documents.formats.html
import sqa_prompts.documents.formats.office.docx
import sqa_prompts.documents.formats.xml
import sqa_prompts.experiments.report.page
import sqa_prompts.prompts.library
import vllm_rcd.cli

MORE_BYTES, SECONDS = 500_000_000, 10
MAINS = {"sqa": sqa_prompts.cli.main, "rcd": vllm_rcd.cli.main}


def command(argv, out, err):
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + MORE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
    sys.argv, status = argv, 70
    try:
        MAINS[argv[0]]()
    except SystemExit as stop:
        status = stop.code or 0
    finally:
        sys.stdout.flush()
        os._exit(status)


def serve():
    sqa_prompts.check("May I?", ["You may."], "Yes.", meaning=False)  # loads the word lists
    for line in sys.stdin:
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            if not (child := os.fork()):
                command(json.loads(line), out, err)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            out.seek(0)
            err.seek(0)
            print(json.dumps([status, out.read(), err.read()]), flush=True)


if __name__ == "__main__":
    serve()
