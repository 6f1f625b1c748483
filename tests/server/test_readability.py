"""Charts and navigation on small screens, measured in a real browser."""

import re

from tests.support.browser import browsing, fits, needs_chromium

pytestmark = needs_chromium

LABELS = """() => [...document.querySelectorAll("svg text")].map((text) => ({
    size: parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a,
    ink: getComputedStyle(text).fill,
    paper: getComputedStyle(text.closest(".card")).backgroundColor,
}))"""


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
    return sum(weight * p for weight, p in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def test_labels_can_be_read_and_navigation_wraps(stocked):
    report = stocked.folder / "report.html"
    stocked("report", "--corpus", "team", "--output", report)
    with browsing(stocked) as page:
        for address in (report.as_uri(), "/corpora/people/report"):
            page.goto(address)
            for width in (360, 480, 700, 768, 1280):
                for scheme in ("light", "dark"):
                    page.set_viewport_size({"width": width, "height": 740})
                    page.emulate_media(color_scheme=scheme)
                    labels = page.evaluate(LABELS)
                    assert min(label["size"] for label in labels) >= 12
                    assert min(contrast(each["ink"], each["paper"]) for each in labels) >= 4.5
                    assert fits(page), (address, width)

        page.set_viewport_size({"width": 360, "height": 740})
        for section in ("queue", "memories", "timeline", "runs", "report", "privacy"):
            page.goto(f"/corpora/people/{section}")
            page.evaluate("document.documentElement.style.fontSize = '200%'")
            assert fits(page), section
