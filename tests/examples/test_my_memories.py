import re
import runpy
from pathlib import Path

from starlette.testclient import TestClient

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_memories.py"


def test_a_user_adds_corrects_deletes_and_erases(memtend, monkeypatch):
    monkeypatch.setenv("MEMTEND_HOME", str(memtend.home.root))
    with TestClient(runpy.run_path(str(EXAMPLE))["app"]) as browser:
        key = re.search(r'name="key" value="(.+?)"', browser.get("/").text)[1]

        def post(path, **form):
            return browser.post(path, data={"key": key} | form).text

        page = post("/memories", text='I keep "<b>" ferrets.')
        assert "&lt;b&gt;" in page
        ferrets = re.search(r'action="(/memories/\w+)"', page)[1]
        assert "stoats" in post(ferrets, text="I keep stoats.")
        assert "Nothing yet" in post(f"{ferrets}/delete")
        assert "no such memory" in post(f"{ferrets}/delete")
        assert "again" in post("/erase", key="another site's guess")
        assert memtend.files_holding("stoats")
        assert "Nothing yet" in post("/erase")
        assert not memtend.files_holding("stoats")
        assert "hens" in post("/memories", text="I keep hens.")
