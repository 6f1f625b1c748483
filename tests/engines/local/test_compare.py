import sys
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.engines.local.pairs.compare import Pair, Relation, compare, same_intent
from memtend.errors import MemtendError
from memtend.models import inference
from memtend.text.vetoes import clash

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the `models` extra")

RESTATEMENTS = [
    ("Never force-push to the release branch.", "Do not force push to the release branch."),
    ("The user prefers concise replies.", "User likes short answers."),
    ("Marta is allergic to shellfish.", "Marta has a shellfish allergy."),
    ("The platform team owns the gateway.", "The gateway is owned by the platform team."),
    ("Logs are retained for 90 days.", "We keep logs for ninety days."),
    ("All timestamps must be stored in UTC.", "Store timestamps in UTC."),
    ("The depot closes at 6pm on Saturdays.", "On Saturdays the depot closes at 18:00."),
    ("Yuki's favourite colour is teal.", "Teal is Yuki's favorite color."),
    ("Note: invoices are stored in the archive.", "Invoices are kept in the archive."),
    ("The user likes the café in the park.", "The user loves the café in the park."),
    ("我喜欢喝绿茶。", "我喜欢喝绿茶"),
]
# Nearly the same words, and another meaning.
LOOK_ALIKES = [
    ("The user lives in Graz.", "The user lived in Graz."),
    ("The user is a doctor.", "The user has a doctor."),
    ("The user needs to renew the passport.", "The user renews the passport."),
    ("The user likes milk chocolate.", "The user likes chocolate milk."),
    ("The user works for Nordwind.", "The user works with Nordwind."),
    ("The user's sister has a dog.", "The user has a sister and a dog."),
    ("The user is bored at parties.", "The user is boring at parties."),
    ("Ines in sales called Tariq.", "Ines called Tariq in sales."),
    ("Only admins can read reports.", "Admins can only read reports."),
    ("Old clients reject tokens.", "Clients reject old tokens."),
    ("Ana knows that Bo does not smoke.", "Ana does not know that Bo smokes."),
    ("Ana does not always eat lunch.", "Ana never eats lunch."),
    ("You must not sign commits.", "You don't have to sign commits."),
    ("Poll the queue every 5 minutes.", "Poll the queue for 5 minutes."),
    ("The quota is 100 calls per user.", "The quota is 100 calls."),
    ("Keys are stored in the pipeline.", "Keys are used in the pipeline."),
    ("All admins are owners.", "All owners are admins."),
    ("The user plans to learn Greek.", "The user is learning Greek."),
    ("Hash passwords before storing them.", "Encrypt passwords before storing them."),
    ("Authentication is handled by the gateway.", "Authorization is handled by the gateway."),
    ("Tracing is not enabled everywhere.", "Tracing is not enabled."),
    ("Jobs run on the Nomad cluster.", "Jobs run on the Nomad service."),
    ("El usuario vive en Sevilla.", "El usuario vivía en Sevilla."),
    ("The user drinks still water.", "The user drinks water."),
    ("Ana paid Bo.", "Ana paid for Bo."),
    ("Ask Robert about invoices.", "Ask Roberts about invoices."),
    ("Write to /srv/Data.", "Write to /srv/data."),
    ("The limit is < 5.", "The limit is > 5."),
    ("Ana: I like the sea.", "Bo: I like the sea."),
    ("[PERSON_1] is the owner of billing.", "The owner of billing is [PERSON_1]."),
    ("Son ami habite dans la ville.", "Son amie habite dans la ville."),
    ("Mi hermano vive en Lima.", "Mi hermana vive en Lima."),
    ("猫追狗", "狗追猫"),
]
CONFLICTS = [
    ("The user loves Chinese food.", "The user hates Chinese food."),
    ("Access tokens expire after 15 minutes.", "Access tokens are valid for one hour."),
    ("Tracing is enabled in production.", "Tracing is turned off in production."),
    ("Kofi lives in Accra.", "Kofi lives in Leeds."),
    ("Kofi lives in Accra.", "Kofi moved to Leeds."),
    ("Ana: I live in Porto.", "Ana: I live in Ghent."),
    ("The report is generated weekly.", "The report is generated monthly."),
    ("Ines reports to Tariq.", "Tariq reports to Ines."),
    ("Tariq is the lead for payments.", "Ines is the lead for payments."),
    ("Die Besprechung ist am Montag.", "Die Besprechung ist am Freitag."),
    ("我喜欢喝绿茶", "我不喜欢喝绿茶"),
]
COMPATIBLE = [
    ("Dara is the CTO of Halcyon.", "Dara runs Halcyon's GitHub account."),
    ("The user likes jazz.", "The user likes techno."),
    ("The staging timeout is 30 seconds.", "The production timeout is 10 seconds."),
    ("Access tokens expire after 15 minutes.", "Refresh tokens expire after 30 days."),
    ("The user lives in Graz.", "The user's mother lives in Turin."),
    ("The user lives in Graz.", "The user used to live in Turin."),
    ("The user drinks tea in the morning.", "The user does not drink tea in the evening."),
    ("Never deploy on Fridays.", "Never deploy on Sundays."),
    ("Room 4 has a projector.", "Room 7 has a projector."),
    ("Ana: I went hiking on 2023-05-07.", "Ana: I went hiking with my dog on 2023-08-01."),
    ("Ana: I love hiking.", "Bo: I don't like hiking."),
    ("[PERSON_1] lives in Porto.", "[PERSON_1] lives in Ghent."),
]


def relations(texts, *, local_models=False):
    """Each pair's relations, taken both ways round, at a cosine that would flatter a merge."""
    pairs = [Pair(x, y, 0.95) for a, b in texts for x, y in ((a, b), (b, a))]
    found = [each.relation for each in compare(pairs, local_models=local_models)]
    return {pair: set(found[2 * at : 2 * at + 2]) for at, pair in enumerate(texts)}


@pytest.mark.parametrize("pair", RESTATEMENTS)
def test_restatements_are_the_same(pair):
    assert relations([pair])[pair] == {Relation.SAME}


@pytest.mark.parametrize("pair", LOOK_ALIKES)
def test_look_alikes_are_never_the_same(pair):
    assert Relation.SAME not in relations([pair])[pair]


@pytest.mark.parametrize("pair", CONFLICTS)
def test_one_contrast_in_a_shared_frame_is_a_conflict(pair):
    assert relations([pair])[pair] == {Relation.CONFLICT}


@pytest.mark.parametrize("pair", COMPATIBLE)
def test_statements_that_can_both_hold_are_left_alone(pair):
    assert relations([pair])[pair] == {Relation.DISTINCT}


def test_the_more_specific_text_is_kept():
    plain, specific = "Backups are in Glacier.", "All backups are stored in Glacier."
    pairs = [Pair(plain, specific, 0.9), Pair(specific, plain, 0.9)]
    found = compare(pairs, local_models=False)
    assert [(each.relation, each.keep_b) for each in found] == [
        (Relation.SAME, True),
        (Relation.SAME, False),
    ]


def test_one_intent_is_looser_than_a_merge_but_never_a_clash():
    rule = "Run the linter before each commit."
    looser = Pair(rule, "Run the linter and fix warnings before you commit.", 0.8)
    assert compare([looser], local_models=False)[0].relation is Relation.DISTINCT
    assert same_intent(looser)
    assert not same_intent(Pair(rule, "Never run the linter before a commit.", 0.95))
    assert not same_intent(Pair(rule, "Sign each commit.", 0.6))


PIECES = ["not", "is", "by", "of", "'s", "and", "the", "only", "5", "five", ".", ","]
PIECES += [":", "Ana", "Bo", "user", "owns", "owned", "lives", "in", "茶", "de"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TEXTS.flatmap(lambda words: st.tuples(st.just(words), st.permutations(words) | TEXTS)))
def test_no_text_breaks_a_comparison_or_is_merged_despite_a_clash(texts):
    a, b = map(" ".join, texts)
    (found,) = compare([Pair(a, b, 0.9)], local_models=False)
    assert not (found.relation is Relation.SAME and clash(a, b))


FREE_PARAPHRASE = ("Marta is training for a triathlon.", "Marta is preparing for a triathlon.")


@pytest.fixture
def unloaded_model():
    inference.load.cache_clear()


@pytest.mark.usefixtures("unloaded_model")
def test_a_missing_extra_is_named_only_when_the_model_is_needed(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert relations(RESTATEMENTS[:1], local_models=True)[RESTATEMENTS[0]] == {Relation.SAME}
    with pytest.raises(MemtendError, match=r"memtend\[models\]"):
        relations([FREE_PARAPHRASE], local_models=True)


@pytest.mark.models
@needs_torch
@pytest.mark.usefixtures("unloaded_model")
def test_a_model_that_cannot_be_loaded_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(inference, "MODEL", str(tmp_path))
    with pytest.raises(MemtendError, match="could not be loaded"):
        relations([FREE_PARAPHRASE], local_models=True)


@pytest.mark.models
@needs_torch
def test_the_model_settles_what_the_rules_cannot():
    contradiction = ("Lena is an only child.", "Lena has two brothers.")
    texts = [FREE_PARAPHRASE, contradiction]
    assert list(relations(texts).values()) == [{Relation.DISTINCT}] * 2
    assert relations(texts, local_models=True) == {
        FREE_PARAPHRASE: {Relation.SAME},
        contradiction: {Relation.CONFLICT},
    }


@pytest.mark.models
@needs_torch
def test_the_model_merges_no_look_alike_and_flags_nothing_compatible():
    found = relations(LOOK_ALIKES + COMPATIBLE, local_models=True)
    assert [pair for pair in LOOK_ALIKES if Relation.SAME in found[pair]] == []
    assert [pair for pair in COMPATIBLE if found[pair] != {Relation.DISTINCT}] == []


@pytest.mark.models
@needs_torch
def test_the_model_withdraws_a_conflict_that_only_the_rules_see():
    pair = ("Use snake_case for table names.", "Use plural table names.")
    assert relations([pair])[pair] == {Relation.CONFLICT}
    assert relations([pair], local_models=True)[pair] == {Relation.DISTINCT}


@pytest.mark.parametrize(
    ("other", "relation"),
    [
        ("We always deploy on Fridays, because traffic is low.", Relation.CONFLICT),
        ("We never deploy on Fridays.", Relation.SAME),
        ("We never deploy on Fridays, because the office shuts early.", Relation.DISTINCT),
    ],
)
def test_rules_are_compared_without_their_reasons(other, relation):
    rule = "We never deploy on Fridays, because the pager is unstaffed."
    [found] = compare([Pair(rule, other, 0.8)], local_models=False)
    assert (found.relation, found.keep_b) == (relation, False)
