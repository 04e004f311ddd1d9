"""`lpaikit check` against check-jsonschema, as whole processes on the same file.

Usage: python tests/benchmarks/bench_config.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lpaikit import config

ROUNDS = 11
# JupyterLab brings an optional module that takes jsonschema over a second to import. It is hidden,
# so that the rival runs as it would in an environment of its own.
RIVAL = "import sys; sys.modules['rfc3987_syntax'] = None; import check_jsonschema as c; c.main()"
FILES = {
    "sound": (config.parameters(fps=100, core_selection=2, enable_core_selection="0,1"), 0),
    "faulty": (config.parameters(fps=0, affinity="Hard", disable_async="true"), 1),
}


def seconds(command, status):
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, check=False)
    if finished.returncode != status:
        sys.exit(f"{command[0]} exited {finished.returncode}: {finished.stderr.decode()}")
    return time.perf_counter() - start


def main():
    tools, missed = Path(sys.executable).parent, False
    with tempfile.TemporaryDirectory() as folder:
        schema, file = Path(folder, "schema.json"), Path(folder, "lpaiParams.json")
        schema.write_text(json.dumps(config.schema()), "utf-8")
        commands = (
            [tools / "lpaikit", "check", file],
            [sys.executable, "-c", RIVAL, "--schemafile", schema, file],
        )
        for name, (text, status) in FILES.items():
            file.write_text(text, "utf-8")
            rounds = [[seconds(c, status) for c in commands] for _ in range(ROUNDS + 1)][1:]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            missed |= ours >= theirs
            print(
                f"{name} file, median of {ROUNDS}: lpaikit check {ours * 1000:.0f} ms, "
                f"check-jsonschema {theirs * 1000:.0f} ms, ratio {ours / theirs:.2f} (target < 1)"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
