import pytest

FACT = "Releases ship on Tuesdays."


def test_what_a_person_writes_is_protected_redacted_and_audited(memtend):
    memtend.load([FACT])
    added = memtend("memory", "add", "Page oncall@example.com first.", "--corpus", "team", "--json")
    assert (added.json["text"], added.json["protected"]) == ("Page [EMAIL_1] first.", True)
    [entry] = memtend("memory", "show", added.json["id"], "--json").json["history"]
    assert (entry["operation"], entry["actor"].split(":")[0]) == ("create", "user")
    assert "a person wrote it" in memtend("memory", "unprotect", added.json["id"], expect=3).err


def test_writing_what_is_already_there_protects_that_row(memtend):
    memtend.load([FACT])
    memtend("memory", "add", FACT, "--corpus", "team")
    assert memtend.sql("SELECT text, protected FROM memories") == [
        {"text": FACT, "protected": True}
    ]


def test_a_memory_s_life_by_hand(memtend):
    memtend.load([FACT])
    memory_id = memtend.id_of(FACT)
    for action, protected in (("protect", [True]), ("unprotect", [False]), ("delete", [])):
        memtend("memory", action, memory_id)
        assert memtend.column("SELECT protected FROM memories") == protected
    assert memtend.load([FACT]).json["reading"]["kept_out"] == 1
    memtend("memory", "restore", memory_id)
    memtend("memory", "edit", memory_id, "--priority", "strong")
    assert memtend.sql("SELECT text, priority FROM memories") == [
        {"text": FACT, "priority": "strong"}
    ]
    assert "Restored by a person." in memtend("memory", "show", memory_id).out


@pytest.mark.parametrize(
    "arguments",
    [["show", "nothing"], ["delete", "nothing"], ["add", "x" * 501, "--corpus", "team"]],
)
def test_bad_requests_change_nothing(memtend, arguments):
    memtend.load([FACT])
    memtend("memory", *arguments, expect=3)
    assert memtend.texts() == [FACT]


def test_importing_a_file_again_changes_nothing(memtend):
    records = [{"text": FACT, "subject": "ann"}, {"text": FACT, "subject": "bob"}]
    memtend.load(records, "--privacy", "personal")
    again = memtend.load(records).json
    assert (again["operations"], again["reading"]["unchanged"]) == ({}, 2)


def test_undo_keeps_later_changes_and_says_what_it_could_not_reverse(memtend):
    run_id = memtend.load([FACT, "Kilns cool slowly."]).json["run_id"]
    edited = memtend.id_of("Kilns")
    memtend("memory", "edit", edited, "--text", "Kilns cool in a day.")
    assert f"{edited} is left as it is" in memtend("undo", run_id, expect=2).err
    assert memtend.texts() == ["Kilns cool in a day."]
    assert memtend.column(f"SELECT status FROM runs WHERE id = '{run_id}'") == ["partly_undone"]

    memtend("undo", memtend.column("SELECT id FROM runs WHERE flow = 'edit'")[0])
    memtend("undo", run_id)
    assert memtend.texts() == []
    assert "already been undone" in memtend("undo", run_id, expect=3).err


def test_terminal_escapes_in_a_memory_are_not_passed_on(memtend):
    memtend.load(["Colours [bold]stay[/bold] \x1b[31mplain."])
    shown = memtend("memory", "show", memtend.id_of("Colours")).out
    assert "[bold]stay[/bold]" in shown
    assert "\x1b" not in shown


def test_an_undo_that_could_reverse_nothing_can_be_tried_again(memtend):
    run_id = memtend.load([FACT]).json["run_id"]
    memtend("memory", "protect", memtend.id_of(FACT))
    memtend("undo", run_id, expect=2)
    memtend("memory", "unprotect", memtend.id_of(FACT))
    memtend("undo", run_id)
    assert memtend.texts() == []
