"""The sdist, the wheel made from it, and that wheel at work where the checkout cannot be seen."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import venv
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.shipping.requirements import PACKAGES, required_distributions
from vllm_rcd import __version__

pytestmark = pytest.mark.xdist_group("shipping")
STRAY = ["pairs.jsonl", "runs/first/run.json", "store/store.json", "tests/__pycache__/old.pyc"]


def run(*command, **options):
    return subprocess.check_output(command, text=True, timeout=900, **options)


@pytest.fixture(scope="module")
def sources():
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return {name for name in listed.split("\0") if (ROOT / name).is_file()}


@pytest.fixture(scope="module")
def dist(sources, tmp_path_factory):
    """Built in a copy, since a build leaves lists of files behind that the next one trusts."""
    copy = tmp_path_factory.mktemp("copy")
    for name in [*sources, *STRAY]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes((ROOT / name).read_bytes() if name in sources else b"")
    run(sys.executable, "-m", "build", "--no-isolation", cwd=copy)
    return copy / "dist"


@pytest.fixture(scope="module")
def wheel(dist):
    return dist / f"vllm_rcd-{__version__}-py3-none-any.whl"


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """The Python of a new environment with the wheel, and links to its declared dependencies."""
    venv.create(folder := tmp_path_factory.mktemp("environment"), symlinks=True)
    site = next(folder.glob("lib/python*/site-packages"))
    for distribution in required_distributions():
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(distribution.locate_file(name))
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-index", "--no-compile", wheel)
    return python


def test_the_sdist_holds_the_sources_and_nothing_else(dist, sources):
    with tarfile.open(dist / f"vllm_rcd-{__version__}.tar.gz") as sdist:
        held = {member.name.partition("/")[2] for member in sdist if member.isfile()}
    written = {name for name in held if name.startswith("vllm_rcd.egg-info/")}
    wanted = {name for name in sources if not name.startswith(".")}
    assert held - written - {"PKG-INFO", "setup.cfg"} == wanted


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(wheel, sources):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {name for name in sources if name.partition("/")[0] in PACKAGES}


def test_the_metadata(wheel):
    facts = PathDistribution(zipfile.Path(wheel, f"vllm_rcd-{__version__}.dist-info/"))
    assert {(each.group, each.name) for each in facts.entry_points} == {
        ("console_scripts", "rcd"),
        ("console_scripts", "sqa"),
        ("vllm.general_plugins", "rcd"),
        ("vllm.endpoint_plugins", "sqa"),
    }
    assert all(callable(each.load()) for each in facts.entry_points)
    assert facts.metadata["License-Expression"] == "Apache-2.0"
    assert facts.read_text("licenses/LICENSE") == (ROOT / "LICENSE").read_text()
    assert facts.metadata["Description-Content-Type"] == "text/markdown"


@pytest.mark.vllm
def test_beside_vllm_pip_would_change_nothing_else(wheel):
    options = ["--dry-run", "--quiet", "--no-index", "--report", "-"]
    report = json.loads(run(sys.executable, "-m", "pip", "install", *options, wheel))
    assert {each["metadata"]["name"] for each in report["install"]} <= {"vllm-rcd"}


@pytest.mark.model
def test_the_main_job(python, tmp_path):
    """This environment has no vLLM and no Numba, and has Triton only if torch requires it."""
    job = shutil.copy(Path(__file__).with_name("main_job.py"), tmp_path)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
    seen = (
        "from importlib.util import find_spec; print(*map(find_spec, ['vllm', 'numba', 'tests']))"
    )
    assert run(python, "-c", seen, **options).split() == ["None"] * 3
    assert run(python, job, **options).endswith("shape_decoding: done\n")
