"""Install the last commit into clean environments outside the checkout, and run the main commands.

Each Python installs a wheel, an sdist and a git URL. The first also installs the oldest
dependencies that pyproject.toml allows. uv is the installer, since it shares one copy of torch.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("wheel", "sdist", "git", "oldest")


def uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def requirements(folder: Path) -> dict[str, list[str | Path]]:
    """Build the last commit, and return the installer's arguments for each source."""
    clone, dist = folder / "clone", folder / "dist"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    uv("build", clone, "--out-dir", dist)  # the sdist, and the wheel from that
    wheel = next(dist.glob("*.whl"))
    oldest = ["--resolution=lowest-direct", "--only-binary=:all:", "-r", clone / "pyproject.toml"]
    return {
        "wheel": [wheel],
        "sdist": [next(dist.glob("*.tar.gz"))],
        "git": [f"git+{clone.as_uri()}"],
        "oldest": [wheel, *oldest],
    }


def works(python: str, wanted: list[str | Path], folder: Path) -> bool:
    """Install `wanted` in a new environment, and return whether main_job.py passes there."""
    environment = folder / "environment"
    uv("venv", "--clear", "--python", python, environment)
    uv("pip", "install", "--python", environment, *wanted)
    job = [environment / "bin" / "python", folder / "clone" / "tests" / "shipping" / "main_job.py"]
    # Compiling torch again for each environment would take longer than the job.
    variables = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "compiled"), "PYTHONPATH": ""}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as elsewhere:
        return subprocess.call(job, cwd=elsewhere, env=variables) == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=[sys.executable], metavar="PYTHON")
    parser.add_argument("--only", action="append", choices=SOURCES)
    given, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        sources = requirements(Path(name))
        for python in given.pythons:
            for source in given.only or SOURCES:
                if source != "oldest" or python == given.pythons[0]:
                    start = time.monotonic()
                    results.append(works(python, sources[source], Path(name)))
                    outcome = "works" if results[-1] else "FAILS"
                    print(f"{python}, {source}: {outcome} ({time.monotonic() - start:.0f} s)\n")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
