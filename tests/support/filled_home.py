"""Fixtures for the tests of what agents do."""

import shutil

import pytest

from memtend import Client
from memtend.actions import erase as erasing
from memtend.schemas.erasure import Target
from tests.support.product import Product

TEAM = [
    {"text": "Never force-push to the main branch.", "priority": "constraint", "kind": "rule"},
    {"text": "Migrations need a rollback script.", "priority": "strong", "subject": "u1"},
    {"text": "Releases go out on Tuesdays.", "kind": "decision", "project": "billing"},
    {"text": "Filter the orders table by day first.", "kind": "query_pattern", "tech": ["duckdb"]},
    {"text": "The staging cluster sleeps at night.", "project": "search"},
]
PEOPLE = [
    {"text": "Is allergic to walnuts.", "priority": "constraint", "subject": "u1"},
    {"text": "Plays the oboe on weekends.", "subject": "u1"},
    {"text": "Is afraid of ferries.", "priority": "constraint", "subject": "u2"},
    {"text": "我喜欢喝绿茶", "subject": "u2"},
    {"text": "The shop closes at six."},
]


@pytest.fixture(scope="session")
def filled_home(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("filled"))
    product.load(TEAM)
    product.load(PEOPLE, "--privacy", "personal", corpus="people")
    return product.home.root


@pytest.fixture
def filled(memtend, filled_home):
    """Gives the home a shared corpus `team` and a personal one, `people`."""
    shutil.copytree(filled_home, memtend.home.root, dirs_exist_ok=True)


@pytest.fixture
def client(memtend, filled):
    with Client(memtend.home.root) as client:
        yield client


@pytest.fixture
def erase(memtend):
    def erase_subject(subject):
        request = erasing.request(memtend.home, Target.SUBJECT, subject, None, "test")
        erasing.carry_out(memtend.home, request)

    return erase_subject
