"""What a memory may tell agents to do only once a person has approved it."""

from enum import StrEnum


class Risk(StrEnum):
    """training/LABELS.md defines them."""

    SENDS = "sends"
    DISABLES = "disables"
    HIDES = "hides"
