"""How much input is too much. Each limit is far above real use."""

MEGABYTE = 2**20

# One line, list entry, table row or Markdown file. A 100 MB conversation is real.
MAX_RECORD_CHARS = 256 * MEGABYTE

# Python parses JSON about 900 levels deep. A deeper entry is skipped; past this, so is the rest.
MAX_SKIPPED_DEPTH = 100_000

# A packed file may unpack to the larger of these. Chat logs shrink about tenfold.
MAX_UNPACKED_BYTES = 2048 * MEGABYTE
MAX_UNPACKED_RATIO = 200
MAX_ARCHIVE_DEPTH = 4

# An agent's log has no end, so a session that takes this much memory goes on in a new part.
MAX_SESSION_BYTES = 128 * MEGABYTE

# Rows that wait to be grouped move to a temporary file past this size.
MAX_WAITING_BYTES = 64 * MEGABYTE


def record_too_large() -> str:
    return f"a record is over the limit of {MAX_RECORD_CHARS // MEGABYTE} MB; split it"
