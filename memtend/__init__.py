"""memtend keeps AI agents' long-term memory small, true, private and accountable."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memtend.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]

# Set before any dependency is imported: several read these once, at import.
for _switch, _off in {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_switch, _off)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that commands which do not need it start quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("memtend.client"), name)
