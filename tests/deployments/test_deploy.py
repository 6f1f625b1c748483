"""`memtend deploy` and `prefect deploy`, with Prefect's own worker."""

import json
import os
import subprocess
import sys

from memtend.deployments.definitions import PREFECT_YAML
from tests.support.prefect import FACTS

FLOWS = ["consolidate-corpus", "curate-corpus", "erase", "forget-corpus", "sweep", "verify"]
FIELDS = [
    "description",
    "entrypoint",
    "parameters",
    "parameter_openapi_schema",
    "tags",
    "work_pool_name",
    "work_queue_name",
]


def prefect(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def registered(api, name):
    found = api.post("deployments/filter", deployments={"name": {"any_": [name]}})
    return {api.get(f"flows/{each['flow_id']}")["name"]: each for each in found}


def essence(api, name):
    def of(deployment):
        triggers = api.get(f"automations/related-to/prefect.deployment.{deployment['id']}")
        return (
            {field: deployment[field] for field in FIELDS},
            [each["schedule"]["interval"] for each in deployment["schedules"]],
            [(t["trigger"] | {"id": None}, t["actions"][0]["parameters"]) for t in triggers],
        )

    found = {flow: of(deployment) for flow, deployment in registered(api, name).items()}
    return json.dumps(found, indent=1, sort_keys=True)


def test_a_worker_that_finds_no_home_says_so_and_creates_none(api, deployed, memtend):
    name, home = deployed.name, memtend.home
    sweep = registered(api, name)["sweep"]["id"]
    api.post(f"deployments/{sweep}/create_flow_run", parameters={"home": str(home.root)})
    prefect("worker", "start", "--pool", "memtend", "--work-queue", name, "--run-once")

    [run] = api.runs(home)
    assert run["state_type"] == "FAILED"
    assert f"There is no memtend home at {home.root}" in run["state"]["message"]
    assert not home.root.exists()


def test_every_flow_is_deployed_with_its_parameters_typed_and_described(api, deployed):
    found = registered(api, deployed.name)
    assert sorted(found) == FLOWS
    assert [flow for flow, each in found.items() if each["schedules"]] == ["sweep"]
    for each in found.values():
        for parameter in each["parameter_openapi_schema"]["properties"].values():
            assert parameter["description"]
            assert parameter.keys() & {"type", "anyOf"}


def test_plain_prefect_deploy_registers_the_same(api, deployed, tmp_path):
    name, plain = deployed.name, f"{deployed.name}-plain"
    renamed = PREFECT_YAML.read_text().replace("&name memtend", f"&name {plain}")
    (tmp_path / "prefect.yaml").write_text(renamed)
    prefect("deploy", "--all", cwd=tmp_path, MEMTEND_HOME=str(deployed.product.home.root))
    assert essence(api, plain).replace(plain, name) == essence(api, name)
    assert not any(each["pull_steps"] for each in registered(api, plain).values())


def test_deploying_again_changes_nothing_and_gives_each_corpus_its_limit(api, deployed):
    name, product = deployed
    before = essence(api, name), {each["id"] for each in registered(api, name).values()}
    product.load(FACTS[:1])
    limits = product("deploy", "--name", name, "--json").json["limits"]
    assert before == (essence(api, name), {each["id"] for each in registered(api, name).values()})
    assert limits == [api.slot(product.home)["name"]]


def test_a_name_that_prefect_would_refuse_is_bad_input(memtend):
    assert "--name takes" in memtend("deploy", "--name", "a/b", expect=3).err
