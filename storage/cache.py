"""Text that is slow to make, kept in the data folder. Any of it may be deleted, and none may be clinical."""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from judgeboard.storage.capture import write_private_file


def kept(home: Path, name: str, inputs: object, make: Callable[[], str]) -> str:
    """What `make` gave last time under this name, unless the `repr` of `inputs` has changed."""
    path, key = home / "cache" / f"{name}.gz", hashlib.sha256(repr(inputs).encode()).hexdigest()
    with suppress(OSError, EOFError, zlib.error):  # Gzip has a checksum, so a damaged copy is made again.
        if (content := gzip.decompress(path.read_bytes()).decode()).startswith(key):
            return content.removeprefix(key)
    made = make()
    with suppress(OSError):
        write_private_file(path, gzip.compress((key + made).encode(), compresslevel=1))
    return made
