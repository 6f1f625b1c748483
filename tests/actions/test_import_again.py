from memtend.actions.manual_run import ManualRun
from memtend.schemas.plan import Change, Operation, Step
from memtend.store.database import Store
from memtend.store.tables import memories

NOTES = ["Lunch is at noon.", "The kiln is in the shed.", "Glaze dries overnight."]


def test_what_was_corrected_or_forgotten_since_does_not_come_back(memtend):
    memtend.load(NOTES)
    memtend("memory", "edit", memtend.id_of("Lunch"), "--text", "Lunch is at one.")
    kiln = memtend.id_of("kiln")
    with Store(memtend.home).write() as tx:
        change = Change(operation=Operation.EXPIRE, before=memories.get(tx, kiln), reason="Old.")
        ManualRun("team", "forget", "pipeline").apply(tx, [Step(changes=(change,))])

    again = memtend.load([*NOTES, "Clay comes on Mondays."]).json
    assert again["reading"]["unchanged"] == 3
    assert memtend.texts() == ["Clay comes on Mondays.", NOTES[2], "Lunch is at one."]

    memtend.load([{"text": NOTES[1], "created_at": "2026-06-01T09:00:00Z"}])
    assert NOTES[1] in memtend.texts()
