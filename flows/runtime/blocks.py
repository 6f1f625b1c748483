"""Prefect's Secret blocks."""

from prefect.blocks.system import Secret

from memtend.errors import InputError


def read_block(block: str) -> object:
    try:
        secret = Secret.load(block, _sync=True)  # type: ignore[call-arg]
    except ValueError:
        raise InputError(
            f"This Prefect server has no Secret block {block!r}. Create it, set PREFECT_API_URL "
            "to the server that has it, or remove it from the settings."
        ) from None
    return secret.get()  # type: ignore[union-attr]
