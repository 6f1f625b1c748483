from tests.promises.surface import SNAPSHOT, surface


def test_the_public_surface_is_what_was_promised(tmp_path):
    promised, present = set(SNAPSHOT.read_text().splitlines()), surface(tmp_path)
    # What has become optional still takes what it had to be given.
    kept = present | {line.replace(" optional", " required") for line in present}
    assert sorted(promised - kept) == [], "Released programs depend on these."
    assert sorted(present - promised) == [], "Run `python -m tests.promises.surface`."
