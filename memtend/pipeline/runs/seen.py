"""What must be known of a request for its reply to be stored safely."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from memtend.privacy.metadata import redacted_tags
from memtend.privacy.redactor import Redactor
from memtend.schemas.run import Reply

_WRITTEN_BY_THE_MODEL = ("text", "reason", "project")


@dataclass(frozen=True)
class SeenByModel:
    """What the model sees along with one item."""

    # The ids and hashes by which erasure finds the reply.
    lineage: Collection[str]
    # For the second gate.
    removed: frozenset[str] = frozenset()


def redacted_reply(reply: Reply, redactor: Redactor, removed: frozenset[str]) -> Reply:
    """A cached reply is stored text like any other, so it passes the second gate too."""

    def redacted(fields: dict[str, Any]) -> dict[str, Any]:
        written = {name: fields[name] for name in _WRITTEN_BY_THE_MODEL if fields.get(name)}
        if fields.get("tech"):
            fields["tech"] = redacted_tags(fields["tech"], redactor)
        return fields | {name: redactor.text(text, removed) for name, text in written.items()}

    return reply.but(body=reply.body and json.dumps(json.loads(reply.body, object_hook=redacted)))
