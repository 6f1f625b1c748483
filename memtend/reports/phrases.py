"""How the terminal and the review page both speak of a change."""

DONE = {
    "create": "added",
    "confirm": "confirmed",
    "update": "updated",
    "merge": "merged",
    "end": "ended",
    "reopen": "reopened",
    "delete": "deleted",
    "expire": "expired",
    "decay": "decayed",
    "evict": "evicted",
    "demote": "demoted",
    "restore": "restored",
    "revert": "reverted",
    "erase": "erased",
}
# The fields that a diff shows beside the text.
FIELDS = (
    "kind",
    "scope",
    "project",
    "tech",
    "priority",
    "source",
    "status",
    "pinned",
    "expires_at",
)
