"""The home: the folder that holds the store, the settings and what is published."""

import hashlib
import os
import re
import secrets
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from memtend.errors import InputError, MemtendError, NotFoundError
from memtend.schemas.corpus import CORPUS_NAME
from memtend.schemas.policy import Policy
from memtend.settings import load_policy


class Home:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().absolute()
        self.settings = self.root / "memtend.toml"
        self.corpora = self.root / "corpora"
        self.analysts_copy = self.root / "warehouse.duckdb"
        self.published = self.root / "recall"
        self.manifest = self.published / "manifest.json"
        self.every_segment = self.published / "segments"
        self.withdrawn = self.published / "withdrawn"
        self.prefect = self.root / "prefect"
        self.private = self.root / "store"
        self.store = self.private / "memtend.duckdb"
        self.scratch = self.private / "scratch"
        # Present while an erasure is under way, so that any command can notice a crashed one.
        self.erasing = self.private / "erasing"
        self.key_file = self.private / "key"

    def exists(self) -> bool:
        return self.store.exists()

    def require(self) -> None:
        if not self.exists():
            raise NotFoundError(
                f"There is no memtend home at {self.root}. Name one with --home or MEMTEND_HOME, "
                "or start one with `memtend run` or `memtend demo`."
            )

    def create(self) -> None:
        try:
            self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make a home at {self.root}: {error.strerror}.") from error
        with self.lock("key"):
            if not self.key_file.exists() and not self.exists():
                replace_file(self.key_file, secrets.token_hex(32))

    def lock(self, name: str, timeout: float = -1) -> FileLock:
        """An operating-system lock, which dies with its process."""
        return FileLock(self.private / "locks" / f"{name}.lock", timeout, poll_interval=0.01)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name, timeout=0):
                return False
        except Timeout:
            return True

    def folder(self, corpus: str) -> Path:
        return self.corpora / checked_name(corpus)

    def persona(self, corpus: str) -> Path:
        return self.folder(corpus) / "PERSONA.md"

    def segments(self, corpus: str) -> Path:
        return self.every_segment / checked_name(corpus)

    def policy(self, corpus: str | None = None) -> Policy:
        return load_policy(self.settings, corpus, os.environ)

    @cached_property
    def key(self) -> bytes:
        try:
            return bytes.fromhex(self.key_file.read_text())
        except FileNotFoundError:
            raise MemtendError(
                f"{self.key_file} is missing. Restore it from the backup of this home: without "
                "it, conversations, subjects and the audit chain cannot be recognised."
            ) from None

    def keyed(self, purpose: str, value: str) -> str:
        """A hash that only this home can make, so that a guess cannot be confirmed elsewhere."""
        message = f"{purpose}\0{value}".encode("utf-8", "surrogatepass")
        return hashlib.blake2b(message, key=self.key, digest_size=12).hexdigest()

    def subject_hash(self, subject: str | None) -> str | None:
        return self.keyed("subject", subject) if subject else None

    def conversation_hash(self, conversation_id: str) -> str:
        return self.keyed("conversation", conversation_id)

    def memory_id(self, origin: str) -> str:
        """An id that is the same whenever the same thing is learnt from the same place."""
        return self.keyed("memory", origin)


def checked_name(corpus: str) -> str:
    if not re.fullmatch(CORPUS_NAME, corpus):
        raise InputError(
            f"{corpus!r} cannot name a corpus. Use up to 64 letters, digits, dots, dashes and "
            "underscores, starting with a letter or digit."
        )
    return corpus


def replace_file(path: Path, content: str | bytes) -> None:
    """Write a file so that readers see the old one or the new one, whole. Hold a lock."""
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
