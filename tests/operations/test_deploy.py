"""`memtend deploy` and `prefect deploy`, with Prefect's own worker."""

import os
import subprocess
import sys

from memtend.deployments.definitions import PREFECT_YAML
from tests.operations.rig import FACTS

FLOWS = ["consolidate-corpus", "curate-corpus", "erase", "forget-corpus", "sweep", "verify"]


def prefect(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def registered(api, name):
    found = api.post("deployments/filter", deployments={"name": {"any_": [name]}})
    return {api.get(f"flows/{each['flow_id']}")["name"]: each for each in found}


def essence(api, deployment):
    triggers = api.get(f"automations/related-to/prefect.deployment.{deployment['id']}")
    fields = ("entrypoint", "parameters", "parameter_openapi_schema", "tags", "work_queue_name")
    return (
        {field: deployment[field] for field in (*fields, "description", "work_pool_name")},
        [each["schedule"]["interval"] for each in deployment["schedules"]],
        [(t["trigger"] | {"id": None}, t["actions"][0]["parameters"]) for t in triggers],
    )


def test_a_worker_that_finds_no_home_says_so_and_creates_none(api, deployed):
    name, home = deployed.name, deployed.product.home
    api.post(f"deployments/{registered(api, name)['sweep']['id']}/create_flow_run")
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


def test_plain_prefect_deploy_registers_the_same_and_so_does_deploying_again(
    pipeline, api, deployed, tmp_path
):
    def state():
        return {flow: (d["id"], essence(api, d)) for flow, d in registered(api, name).items()}

    name = deployed.name
    pipeline.load(FACTS[:1])
    renamed = PREFECT_YAML.read_text().replace("&name memtend", f"&name {name}")
    (tmp_path / "prefect.yaml").write_text(renamed)
    for each in registered(api, name).values():
        api.request("DELETE", f"/deployments/{each['id']}")
    prefect("deploy", "--all", cwd=tmp_path, MEMTEND_HOME=str(pipeline.home.root))
    theirs = state()
    assert sorted(theirs) == FLOWS
    assert not any(each["pull_steps"] for each in registered(api, name).values())

    ours = pipeline("deploy", "--name", name, "--json").json
    assert state() == theirs
    assert ours["limits"] == [api.slot(pipeline.home)["name"]]


def test_a_name_that_prefect_would_refuse_is_bad_input(memtend):
    assert "--name takes" in memtend("deploy", "--name", "a/b", expect=3).err
