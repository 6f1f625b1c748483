import pytest

from memtend import Client
from memtend.actions import edit
from memtend.store.database import Store
from tests.support.endpoint import verdict, verdicts

THINGS = [
    "anchor",
    "bakery",
    "canoe",
    "dynamo",
    "easel",
    "falcon",
    "glacier",
    "harp",
    "igloo",
    "jigsaw",
    "kiln",
    "lantern",
    "meadow",
    "nutmeg",
    "orchard",
    "piano",
    "quarry",
    "raft",
    "saddle",
    "tulip",
    "umbrella",
    "violin",
    "walnut",
    "yacht",
    "zeppelin",
]
STORE = [f"The {thing} is looked after by the night shift." for thing in THINGS]
RULE = "Pin every Docker base image by its digest."


def delete_all_but(count):
    def script(request):
        entries = request.material["judge"]
        spared = [entry for entry in entries if entry["text"] in STORE[:count]]
        return verdicts(verdict(e, "keep" if e in spared else "delete") for e in entries)

    return script


def open_reviews(memtend, kind):
    return memtend("review", "list", "--kind", kind, "--json").json


def test_a_mass_deletion_is_held_once_until_a_person_applies_it(pipeline, model):
    pipeline.load(STORE)
    model.script["judge"] = delete_all_but(2)
    held = pipeline.consolidate(expect=2).json
    assert (held["status"], len(pipeline.texts())) == ("held", 25)
    pipeline.consolidate(expect=2)
    [review] = open_reviews(pipeline, "held_plan")
    assert len(review["changes"]) == 23

    pipeline("memory", "protect", pipeline.id_of("zeppelin"))
    assert "1 of its steps were refused" in pipeline("apply", held["run_id"], expect=2).err
    assert pipeline.texts() == [*STORE[:2], STORE[-1]]
    assert open_reviews(pipeline, "held_plan") == []


def test_a_rejected_plan_is_not_proposed_again(pipeline, model):
    pipeline.load(STORE)
    model.script["judge"] = delete_all_but(2)
    pipeline.consolidate(expect=2)
    pipeline("review", "reject", open_reviews(pipeline, "held_plan")[0]["id"])
    assert pipeline.consolidate("--yes").json["refusals"] == {"dismissed": 23}
    assert len(pipeline.texts()) == 25


def test_a_little_every_day_is_held_in_the_end(pipeline, model):
    pipeline.load(STORE[:10])
    model.script["judge"] = delete_all_but(8)
    assert pipeline.consolidate().json["operations"] == {"delete": 2}
    pipeline("memory", "delete", pipeline.id_of("anchor"))
    pipeline("memory", "delete", pipeline.id_of("bakery"))
    pipeline.load(STORE[10:12])
    assert "counting the last 7 days" in pipeline.consolidate(expect=2).err


def test_an_undone_run_is_restored_and_not_applied_again(pipeline):
    twins = ["Invoices are archived to cold storage.", "invoices are archived to cold storage"]
    pipeline.load(twins)
    merged = pipeline.consolidate().json
    assert (merged["operations"], len(pipeline.texts())) == ({"merge": 1}, 1)
    pipeline("undo", merged["run_id"])
    assert pipeline.texts() == twins
    assert pipeline.consolidate().json["refusals"] == {"dismissed": 1}
    assert pipeline.texts() == twins
    pipeline("verify")


def test_an_unchanged_corpus_costs_no_call_and_a_small_change_a_small_one(pipeline, model):
    pipeline.load(STORE)
    pipeline.consolidate()
    asked = len(model.requests)
    pipeline.consolidate()
    assert len(model.requests) == asked

    pipeline.load([RULE])
    pipeline.consolidate()
    assert [[e["text"] for e in r.material["judge"]] for r in model.requests[asked:]] == [[RULE]]


def test_a_verdict_on_a_memory_that_a_person_edited_meanwhile_is_refused(pipeline, model):
    pipeline.load([RULE])
    memory_id = pipeline.id_of("Docker")

    def slow_to_delete(request):
        edit.edit(pipeline.home, memory_id, edit.Edit(text="Pin images."), "user:test")
        return delete_all_but(0)(request)

    model.script["judge"] = slow_to_delete
    assert pipeline.consolidate().json["refusals"] == {"stale": 1}
    assert pipeline.texts() == ["Pin images."]


def test_a_change_of_heart_is_one_conflict_and_two_jobs_are_none(pipeline):
    texts = [
        "Loves Chinese food.",
        "Hates Chinese food.",
        "Is the CTO of Fernway.",
        "Runs the GitHub account of Fernway.",
    ]
    pipeline.load([{"text": text, "subject": "ann"} for text in texts], "--privacy", "personal")
    pipeline.consolidate()
    [conflict] = open_reviews(pipeline, "conflict")
    assert {memory["text"] for memory in conflict["memories"]} == set(texts[:2])
    assert pipeline.texts() == sorted(texts)


def test_alike_facts_of_two_subjects_never_meet_in_a_prompt(pipeline, model):
    facts = {"ann": "Is allergic to walnuts.", "bob": "Is allergic to peanuts."}
    pipeline.load([{"text": t, "subject": s} for s, t in facts.items()], "--privacy", "personal")
    pipeline.consolidate()
    assert [[text in r.user for text in facts.values()].count(True) for r in model.requests] == [
        1,
        1,
    ]
    recalled = pipeline("recall", "allergic", "--corpus", "team", "--subject", "ann").out
    assert ("walnuts" in recalled, "peanuts" in recalled) == (True, False)


@pytest.mark.parametrize(("answer", "fourth"), [("approve", None), ("reject", "mobile")])
def test_three_projects_yield_one_promotion_and_the_originals_stay(pipeline, answer, fourth):
    pipeline.load([{"text": RULE, "project": project} for project in ("api", "web", "batch")])
    pipeline.consolidate()
    [review] = open_reviews(pipeline, "promotion")
    [proposed] = review["memories"]
    assert (proposed["status"], proposed["scope"], proposed["tech"]) == (
        "proposed",
        "tech",
        ["docker"],
    )
    assert pipeline("recall", "docker", "--corpus", "team").out.count(RULE) == 3

    pipeline("review", answer, review["id"])
    pipeline.load([{"text": RULE, "project": "mobile"}])
    pipeline.consolidate()
    assert open_reviews(pipeline, "promotion") == []
    assert set(pipeline.column("SELECT project FROM memories")) == {"api", "web", "batch", fourth}


def test_verify_finds_a_row_changed_behind_the_audit_log(pipeline, tmp_path):
    pipeline.load([RULE])
    with Store(pipeline.home).write() as tx:
        tx.execute("UPDATE store.memories SET text = 'Write to quill.canary@example.com.'")
    result = pipeline("verify", "--json", "--data-docs", tmp_path / "docs", expect=4)
    assert {check["name"] for check in result.json["checks"] if not check["passed"]} == {
        "no memory holds a private string",
        "the audit log replays to each memory",
    }
    assert pipeline.files_holding("no memory holds a private string", tmp_path / "docs")
    assert not pipeline.files_holding("quill.canary", tmp_path / "docs")


def test_what_a_reply_leaves_out_is_kept_and_not_asked_about_again(pipeline, model):
    pipeline.load([RULE])
    model.script["judge"] = lambda _: verdicts([])
    assert pipeline.consolidate().json["refusals"] == {}
    assert pipeline.column("SELECT action FROM verdicts") == ["keep"]
    assert pipeline.consolidate().json["spent"]["calls"] == 0


def test_a_survivor_inherits_the_use_of_what_is_merged_into_it(pipeline):
    pipeline.load([RULE, RULE.lower()])
    with Client(pipeline.home.root) as client:
        client.recall("docker", corpus="team")
    pipeline.consolidate()
    assert pipeline.column("SELECT recalls FROM memories") == [2]
