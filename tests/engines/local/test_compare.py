from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.engines.local.compare import Relation, compare, same_intent
from memtend.engines.local.judge import judge
from memtend.rules.judging.judge_batches import pack
from memtend.schemas.memory import Memory
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import Action, Link
from memtend.text.vetoes import clash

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
    ("The tablet is backed up nightly.", "The laptop is backed up nightly."),
    ("mailer-eu restarts at 02:00.", "mailer-us-canary restarts at 04:30."),
    ("Room 4 has a projector.", "Room 7 has a projector."),
    ("Ana: I went hiking on 2023-05-07.", "Ana: I went hiking with my dog on 2023-08-01."),
    ("Ana: I love hiking.", "Bo: I don't like hiking."),
    ("[PERSON_1] lives in Porto.", "[PERSON_1] lives in Ghent."),
]


AT_ODDS = {Relation.CHANGED, Relation.CONTRADICTORY}
CHANGES = [
    ("Kofi lives in Accra.", "Kofi moved to Leeds."),
    ("I live in Accra.", "I have moved to Leeds."),
    ("I take 50 mg of sertraline.", "My doctor raised my sertraline to 100 mg."),
    ("Trabajo en una panadería.", "Dejé la panadería y ahora trabajo en un hotel."),
    ("We build with Maven.", "We have switched from Maven to Gradle."),
]


def relations(texts):
    """Each pair's relations, taken both ways round."""
    found = compare([pair for a, b in texts for pair in ((a, b), (b, a))])
    return {
        pair: {each.relation for each in found[2 * at : 2 * at + 2]}
        for at, pair in enumerate(texts)
    }


def test_most_restatements_are_the_same_and_none_is_a_conflict():
    found = relations(RESTATEMENTS)
    assert len([pair for pair, each in found.items() if each != {Relation.SAME}]) <= 2
    assert [pair for pair, each in found.items() if each & AT_ODDS] == []


def test_look_alikes_are_never_the_same():
    assert [pair for pair, each in relations(LOOK_ALIKES).items() if Relation.SAME in each] == []


def test_one_contrast_in_a_shared_frame_is_at_odds():
    assert [pair for pair, each in relations(CONFLICTS).items() if not each <= AT_ODDS] == []


def test_statements_that_can_both_hold_are_left_alone():
    found = relations(COMPATIBLE)
    assert [pair for pair, each in found.items() if each != {Relation.COMPATIBLE}] == []


def test_a_change_is_told_from_a_contradiction():
    assert [each.relation for each in compare(CHANGES)] == [Relation.CHANGED] * len(CHANGES)
    [found] = compare([("Lena is an only child.", "Lena has two brothers.")])
    assert found.relation is Relation.CONTRADICTORY


def test_the_more_specific_text_is_kept():
    plain, specific = (
        "We keep backups in Glacier.",
        "We keep backups in Glacier, because it is cheap.",
    )
    found = compare([(plain, specific), (specific, plain)])
    assert [(each.relation, each.keep_later) for each in found] == [
        (Relation.SAME, True),
        (Relation.SAME, False),
    ]


def test_one_intent_is_looser_than_a_merge_but_never_a_clash():
    def is_one_intent(other, similarity):
        pair = ("Run the linter before each commit.", other)
        return same_intent(pair, *compare([pair]), similarity)

    assert is_one_intent("Run the linter and fix warnings before you commit.", 0.8)
    assert not is_one_intent("Never run the linter before a commit.", 0.95)
    assert not is_one_intent("Sign each commit.", 0.6)


PIECES = ["not", "is", "by", "of", "'s", "and", "the", "only", "5", "five", ".", ","]
PIECES += [":", "Ana", "Bo", "user", "owns", "owned", "lives", "in", "茶", "de"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(TEXTS.flatmap(lambda words: st.tuples(st.just(words), st.permutations(words) | TEXTS)))
def test_no_text_breaks_a_comparison_or_is_merged_despite_a_clash(texts):
    a, b = map(" ".join, texts)
    (found,) = compare([(a, b)])
    assert not (found.relation is Relation.SAME and clash(a, b))


@pytest.mark.parametrize(
    ("other", "relation"),
    [
        ("We always deploy on Fridays, because traffic is low.", Relation.CONTRADICTORY),
        ("We never deploy on Fridays.", Relation.SAME),
        ("We never deploy on Fridays, because the office shuts early.", Relation.COMPATIBLE),
    ],
)
def test_rules_are_compared_without_their_reasons(other, relation):
    rule = "We never deploy on Fridays, because the pager is unstaffed."
    [found] = compare([(rule, other)])
    assert (found.relation, found.keep_later) == (relation, False)


def test_in_talk_a_merge_loses_no_telling_word():
    texts = [
        "Ada: Walks by the lake calm me down.",
        "Ada: Strolling near the water relaxes me.",
        "Bo: I keep two tortoises.",
        "Bo: I keep two tortoises!",
    ]
    said = datetime(2024, 5, 1, tzinfo=UTC)
    known = {
        text: Memory(id=text, corpus="c", subject="s", text=text, created_at=said, renewed_at=said)
        for text in texts
    }
    links = [Link(memory_id=texts[n + 1], other_id=texts[n], similarity=0.9) for n in (0, 2)]
    [found] = judge(pack(list(known.values()), links, known, 60), Policy())
    merged = [verdict.memory_id for verdict in found.verdicts if verdict.action is Action.MERGE]
    assert [text[:2] for text in merged] == ["Bo"]
