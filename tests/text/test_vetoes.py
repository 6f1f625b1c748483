import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.text.vetoes import NAME, NEGATION, NUMBER, OPPOSITE, ROLE, clash, invents


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ("Retry five times.", "Retry 6 times.", NUMBER),
        ("The lease lasts 5 minutes.", "The lease lasts 5 seconds.", NUMBER),
        ("The job starts at 3am.", "The job starts at 3pm.", NUMBER),
        ("Pin Python 3.1.", "Pin Python 3.10.", NUMBER),
        ("Keep it at -5 degrees.", "Keep it at 5 degrees.", NUMBER),
        ("El usuario tiene dos hijos.", "El usuario tiene tres hijos.", NUMBER),
        ("Marta is vegan.", "Marta isn’t vegan.", NEGATION),
        ("Marta enjoys opera.", "Marta can't stand opera.", NEGATION),
        ("Friday releases are forbidden.", "Release on Fridays.", NEGATION),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", NEGATION),
        ("Don't cache sessions.", "Cache sessions for under an hour.", NEGATION),
        ("我喜欢喝绿茶", "我不喜欢喝绿茶", NEGATION),
        ("Der Nutzer raucht.", "Der Nutzer raucht nicht.", NEGATION),
        ("Tracing is enabled.", "Tracing is turned off.", OPPOSITE),
        ("The tap water is safe.", "The tap water is unsafe.", OPPOSITE),
        ("Ines reports to Tariq.", "Tariq reports to Ines.", ROLE),
        ("Ines reviews Tariq.", "Ines is reviewed by Tariq.", ROLE),
        ("Ana's manager is Bo.", "Ana is Bo's manager.", ROLE),
        ("The user trusts Ana.", "Ana trusts the user.", ROLE),
        ("Copy from the vault to the mirror.", "Copy to the vault from the mirror.", ROLE),
        ("Use tabs in Go and spaces in Ruby.", "Use spaces in Go and tabs in Ruby.", ROLE),
        ("Ana owns billing.", "Bo owns billing.", NAME),
        ("[PERSON_1] owns billing.", "[PERSON_2] owns billing.", NAME),
        ("We release on Tuesdays.", "We release on Thursdays.", NAME),
    ],
)
def test_texts_that_disagree_clash_either_way_round(a, b, cause):
    assert clash(a, b) == clash(b, a) == cause


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Retry five times.", "Try again 5 times."),
        ("The lease lasts half an hour.", "Leases run for 30 min."),
        ("The job starts at 3pm.", "At 15:00 the job kicks off."),
        ("The cap is twenty-five thousand rows.", "At most 25,000 rows."),
        ("We use Python.", "We use Python 3.12."),
        ("Marta is vegetarian.", "Marta does not eat meat."),
        ("Tracing is not enabled.", "Tracing is disabled."),
        ("Never merge without a review.", "Every change needs a review before it is merged."),
        ("Addresses must not appear in logs.", "Keep addresses out of the logs."),
        ("Ines reviews Tariq.", "Tariq is reviewed by Ines."),
        ("Passwords are hashed with argon2.", "We use argon2 to hash passwords."),
        ("Migrate before deploying.", "Deploy after migrating."),
        ("Ana and Bo own billing.", "Bo and Ana own billing."),
    ],
)
def test_paraphrases_do_not_clash(a, b):
    assert clash(a, b) is None
    assert clash(b, a) is None


SOURCES = ["Ines said that exports time out after 30 seconds.", "Never run exports on the primary."]


@pytest.mark.parametrize(
    "text",
    [
        "Exports time out after 45 seconds.",
        "Tariq said that exports time out after 30 seconds.",
        "Exports time out after 30 seconds on Postgres.",
        "Exports time out after 30 seconds; see export_limits.py.",
        "Run exports on the primary.",
        "Exports do not time out after 30 seconds.",
        "Exports time out after 30 seconds, so run exports on the primary.",
        "Customers deserve generous refunds whenever exports disappoint.",
        "退款需要经理批准",
    ],
)
def test_a_rewrite_that_adds_or_reverses_a_fact_invents(text):
    assert invents(text, SOURCES)


@pytest.mark.parametrize(
    "text",
    [
        "Exports time out after thirty seconds.",
        "According to Ines, an export has a timeout of 30 s.",
        "Do not execute exports against the primary.",
        "Exports time out after 30 seconds and must never run on the primary.",
        "Avoid running exports on the primary, as they time out after 30 seconds.",
    ],
)
def test_rewording_and_combining_do_not_invent(text):
    assert not invents(text, SOURCES)


def test_text_without_sources_invents():
    assert invents("Exports are slow.", [])


PIECES = ["not", "no", "is", "by", "of", "'s", "5", "five", "pm", "$", "-", "."]
PIECES += [",", ":", "Ana", "Bo", "owns", "owned", "不", "茶", "de", "\ud800"]
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, TEXTS)
def test_any_text_agrees_with_itself_and_order_does_not_matter(a, b):
    assert clash(a, a) is None
    assert not invents(a, [a, b])
    assert bool(clash(a, b)) == bool(clash(b, a))
