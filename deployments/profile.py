"""Reading Prefect's active profile, before importing Prefect fixes its settings."""

import os
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from memtend.deployments.processes import is_listening
from memtend.errors import InputError


def profile_url() -> str | None:
    """The server that `prefect cloud login` or `prefect config set` has named, if any."""
    folder = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    path = Path(os.environ.get("PREFECT_PROFILES_PATH") or folder / "profiles.toml")
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"Prefect's {path} is not TOML in UTF-8: {error}.") from error
    active = os.environ.get("PREFECT_PROFILE") or written.get("active")
    url: str | None = written.get("profiles", {}).get(active, {}).get("PREFECT_API_URL")
    return url if url and not _is_stopped(url) else None


def _is_stopped(url: str) -> bool:
    """`prefect server start` leaves its address in the profile when it ends."""
    address = urlsplit(url)
    return address.hostname in ("127.0.0.1", "localhost") and not is_listening(address.port or 80)
