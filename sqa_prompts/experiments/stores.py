"""What a store holds, so that one rebuilt under the same name does not inherit old replies."""

import hashlib
from pathlib import Path

from sqa_prompts.endpoints import Endpoint, EndpointSpec


def store_fingerprint(store: str, spec: EndpointSpec, endpoint: Endpoint) -> str:
    if spec.base_url is not None:
        return store
    whole = hashlib.sha256()
    for path in sorted(filter(Path.is_file, [Path(store), *Path(store).rglob("*")])):
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
