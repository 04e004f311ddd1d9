"""Run commands as a user would, with none of this checkout's settings."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager

NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "LPAIKIT_TEAM_FILE", "JUPYTER_PREFER_ENV_PATH")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout + done.stderr


@contextmanager
def running(*command, cwd, **variables):
    """Start a server, and yield the address that it prints."""
    log = cwd / "server.log"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "env": ENVIRONMENT | variables}
        server = subprocess.Popen(
            command, cwd=cwd, stdin=subprocess.DEVNULL, start_new_session=True, **options
        )
    try:
        deadline = time.monotonic() + 1200
        while not (address := re.search(r"http://127\.0\.0\.1:\S+(?=\s)", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield address[0]
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()
