"""The files that some paths stand for."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.names import name_of

PathLike = str | os.PathLike[str]
# Hidden files, Word's locks and what file managers leave behind: nobody's documents.
_LITTER = (".", "~$", "Thumbs.db", "desktop.ini", "__MACOSX")


def find_documents(paths: PathLike | Iterable[PathLike]) -> dict[str, Path]:
    """Names to files, with folders walked.

    A file of a kind that cannot be read is listed too, so that reading it names it.
    """
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    found: dict[str, tuple[Path, list[str]]] = {}
    for root in given:
        if not root.exists():
            raise InputError(f"{root}: no such file or folder")
        for path in _walk(root) if root.is_dir() else [root]:
            under = path.relative_to(root) if root.is_dir() else Path(path.name)
            from_above = Path(root.resolve().name, under) if root.is_dir() else path
            names = [path.name, under.as_posix(), from_above.as_posix(), path.absolute().as_posix()]
            found.setdefault(os.path.realpath(path), (path, list(map(name_of, names))))
    if not found:
        raise InputError(f"{', '.join(map(str, given)) or 'no path given'}: holds no documents")
    uses = Counter(name for _, names in found.values() for name in set(names))
    return {
        next((name for name in names if uses[name] == 1), f"{names[-1]} ({count})"): path
        for count, (path, names) in enumerate(found.values(), 1)
    }


def _walk(root: Path) -> Iterator[Path]:
    seen = set()
    closed: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=closed.append, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith(_LITTER))
    yield from (Path(error.filename) for error in closed)
