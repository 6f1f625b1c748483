"""A real PostgreSQL and a real S3 server, each on loopback in a folder of its own."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from memtend.deployments.connection import free_port

# Where `.ci/run` installs what Debian does not have.
INSTALLED = Path(__file__).parents[2] / ".venv" / "services" / "bin"
PASSWORD = "otter-Lantern/41@x"
ACCESS_KEY, SECRET_KEY = "AKIALOOPBACK", "heron-Compass-77"


class NotInstalledError(Exception):
    pass


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *map(str, (INSTALLED, *debian))])
    if found := shutil.which(name, path=path):
        return Path(found).resolve()
    raise NotInstalledError(f"`{name}` is not installed. `.ci/run` shows how to get it.")


@contextmanager
def _serving(command, folder, is_ready, stop, user=None):
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, user=user)
    try:
        deadline = time.monotonic() + 180
        while not is_ready():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        process.send_signal(stop)
        process.wait()


@contextmanager
def postgres():
    """The owner's URL, without its password."""
    programs, port = program("initdb").parent, str(free_port())
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="memtend-postgres-") as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        (folder / "password").write_text(PASSWORD)
        create = [programs / "initdb", "-D", "data", "-U", "owner", "--pwfile", "password"]
        create += ["--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, cwd=folder, user=user, check=True, capture_output=True)
        address = ["-h", "127.0.0.1", "-p", port]

        def is_ready():
            return not subprocess.run([programs / "pg_isready", "-q", *address]).returncode

        serve = [programs / "postgres", "-D", "data", *address, "-k", "", "-F"]
        with _serving(serve, folder, is_ready, signal.SIGQUIT, user):
            yield f"postgresql://owner@127.0.0.1:{port}/postgres"


@contextmanager
def s3():
    """fsspec's options for SeaweedFS, which has a bucket `logs`."""
    weed = program("weed")
    import s3fs
    from botocore.exceptions import BotoCoreError

    parts = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = set()
    while len(ports) < len(parts):
        ports.add(free_port())
    ports = dict(zip(parts, ports, strict=True))
    options = {
        "key": ACCESS_KEY,
        "secret": SECRET_KEY,
        "endpoint_url": f"http://127.0.0.1:{ports['s3.port']}",
    }
    once = {"retries": {"total_max_attempts": 1}}

    def is_ready():
        store = s3fs.S3FileSystem(**options, config_kwargs=once, skip_instance_cache=True)
        try:
            store.makedirs("logs", exist_ok=True)
            store.pipe("logs/ready", b"ready")
        except (OSError, BotoCoreError):
            return False
        return True

    with tempfile.TemporaryDirectory(prefix="memtend-s3-") as name:
        folder = Path(name)
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        owner = {
            "name": "owner",
            "credentials": keys,
            "actions": ["Admin", "Read", "List", "Write"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [owner]}))
        serve = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-s3", "-s3.config=s3.json"]
        serve += ["-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-s3.port.iceberg=0"]
        serve += ["-master.raftHashicorp", "-master.electionTimeout=1s"]
        serve += [f"-{part}.localSocket={folder / part}.sock" for part in ("filer", "s3")]
        serve += [f"-{part}={port}" for part, port in ports.items()]
        with _serving(serve, folder, is_ready, signal.SIGKILL):
            yield options
