"""Fixtures for the tests of flows and deployments."""

import multiprocessing
import threading
import uuid
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.support.product import Product


class Deployed(NamedTuple):
    name: str
    product: Product


@pytest.fixture(scope="session")
def api(prefect_server):
    from tests.support.prefect import Api

    return Api(prefect_server)


@pytest.fixture(autouse=True)
def no_strays():
    """A test that fails half way leaves none of the processes that it started."""
    yield
    for process in multiprocessing.active_children():
        process.kill()


@pytest.fixture
def thinking(model):
    """Makes the model think about each summary until `answer` is set."""

    class Thinking:
        asked, answer = threading.Event(), threading.Event()

    def think(_request):
        Thinking.asked.set()
        Thinking.answer.wait(300)

    model.script["summarize"] = think
    yield Thinking
    Thinking.answer.set()


@pytest.fixture(scope="module")
def deployed(api, tmp_path_factory):
    """`memtend deploy`, for a home that does not exist. The deployments are removed afterwards."""
    from prefect.exceptions import PrefectHTTPStatusError

    name = f"test-{uuid.uuid4().hex[:8]}"
    product = Product(tmp_path_factory.mktemp("elsewhere"))
    assert "There is no home" in product("deploy", "--name", name).err
    yield Deployed(name, product)
    for each in api.post("deployments/filter", deployments={"name": {"like_": name}}):
        # On a busy SQLite this can fail every time, and it is only for tidiness.
        with suppress(PrefectHTTPStatusError):
            api.request("DELETE", f"/deployments/{each['id']}")
