"""What sources with a URL share: their kinds, their credentials and their errors."""

import re
from collections.abc import Callable
from pathlib import Path

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions

# Gives the value of a Prefect Secret block. Whoever has Prefect lends it to the library.
BlockReader = Callable[[str], object]

# Each object store's scheme, and the extra that installs its driver.
OBJECT_STORES = {
    **dict.fromkeys(("s3", "s3a"), "s3"),
    **dict.fromkeys(("gs", "gcs"), "gcs"),
    **dict.fromkeys(("az", "abfs", "abfss"), "azure"),
}
_SCHEME = re.compile(r"([A-Za-z][\w+]+)://")


class SourceError(InputError):
    """A database or an object store cannot be read just now.

    The message is for the terminal. `cause` quotes no address and no data, so Prefect may see it.
    """

    def __init__(self, name: str, cause: str, detail: str = "") -> None:
        super().__init__(f"{name} cannot be read: {cause}{f' ({detail})' if detail else ''}.")
        self.cause = cause


def scheme_of(source: str | Path) -> str | None:
    found = _SCHEME.match(source) if isinstance(source, str) else None
    return found[1].lower() if found else None


def is_object_url(source: str | Path) -> bool:
    return scheme_of(source) in OBJECT_STORES


def is_database_url(source: str | Path) -> bool:
    return scheme_of(source) is not None and not is_object_url(source)


def may_hold_credentials(source: str) -> bool:
    return scheme_of(source) is not None and ("@" in source or "?" in source)


def missing_driver(name: str, package: str | None, extra: str | None) -> SourceError:
    install = f"pip install 'memtend[{extra}]'" if extra else "pip"
    return SourceError(name, f"the driver {package} is missing; install it with {install}")


def block_for(url: str, options: ReadOptions) -> str | None:
    """The block whose prefix matches most of the URL."""
    prefixes = [prefix for prefix in options.credential_blocks if url.startswith(prefix)]
    return options.credential_blocks[max(prefixes, key=len)] if prefixes else None


def block_value(url: str, name: str, options: ReadOptions, blocks: BlockReader | None) -> object:
    """What the URL's block holds, or None if it has none. `name` is the URL as it may be shown."""
    if not (block := block_for(url, options)):
        return None
    if not blocks:
        raise SourceError(name, f"its credentials are in the block {block}, out of reach here")
    try:
        return blocks(block)
    except InputError as error:
        raise SourceError(name, str(error).removesuffix(".")) from None
