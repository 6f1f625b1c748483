"""Figures that may be unknown: dividing them, and writing them for people."""


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


def number(value: float | None) -> str:
    if value is None:
        return "unknown"
    if abs(value) >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"


def percent(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.1%}"


def dollars(value: float | None) -> str:
    """Small sums keep three digits, so that none is shown as zero."""
    if value is None:
        return "unknown"
    if value == 0 or value >= 0.1:
        return f"${value:,.2f}"
    places = 2 - int(f"{value:e}".partition("e")[2])
    return f"${value:.{places}f}"
