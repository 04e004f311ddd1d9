"""``lpaikit diagnose`` on large logs, as a whole process, against grep. Linux only.

Usage: python tests/benchmarks/bench_diagnose.py [--runs N] [--skip-1gb]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MB = 1_000_000
MOST_TIMES_GREP, MOST_MEMORY = 15, 100 * MB
DIAGNOSE = [sys.executable, "-m", "lpaikit", "diagnose", "--json"]
GREP = ["grep", "-ciE", "qnn|rpc|dsp|lpai"]

# Filler of the benchmark's own making. Four in ten lines mention QNN, RPC or the DSP.
ROUTINE = [
    "I QnnDsp: graph {word} executed in {n} us, handle {hex}",
    "D adsprpc: invoke on handle {hex} took {n} us, domain 0",
    "V lpai_app: frame {n} queued for {word}, status 0x0",
    "W QnnDsp: {word} finished {n} us late, error count 0",
    "I ActivityManager: Start proc {n}:com.example.{word} for service {other}",
    "D WifiHAL: scan found {n} networks on {word}",
    "E SensorService: failed to read {word} from {other}: error {n}",
    "W PackageManager: could not open /data/app/{word}/base.apk: Permission denied",
    "I chatty: uid={n} {word} expire {n} lines",
    "D SurfaceFlinger: layer {word} of {other} at {hex} composed",
]
ERRORS = [
    "E QnnDsp: qnn_open failed, 0x80000406",
    "E QnnDsp: Unable to load Skel Library",
    "E QnnDsp: Failed to load skel, error: 1008",
    "E QnnDsp: Transport layer setup failed: 14001",
]
# The worst case, which has no target: no two lines are alike, even without their numbers.
UNIQUE = [f"{template} ({{name}})" for template in ROUTINE]
CAUSE = "E adsprpc: signature verify start failed\n"
WORDS = ["audio", "camera", "display", "input", "kws", "media", "network", "power", "storage"]


def megabyte(templates, chance):
    lines, size = [], 0
    while size < MB:
        text = chance.choice(templates).format(
            n=chance.randrange(100_000),
            hex=hex(chance.getrandbits(48)),
            word=chance.choice(WORDS),
            other=chance.choice(WORDS),
            name="".join(chance.choices("ghijkmnotuvwyz", k=8)),
        )
        clock = f"{chance.randrange(60):02}:{chance.uniform(0, 60):06.3f}"
        lines.append(f"01-15 10:{clock} {chance.randrange(9999):5} {text}\n")
        size += len(lines[-1])
    return "".join(lines)


def write_log(path, templates, megabytes):
    """The line that decides comes last, so the whole log has to be read."""
    chance = random.Random(0)
    parts = [megabyte(templates, chance) for _ in range(10)]
    with path.open("w") as file:
        file.writelines(parts[index % 10] for index in range(megabytes))
        file.write(CAUSE)


def run(command):
    """Seconds, peak bytes and output. A pipe, since grep stops early if it writes to nowhere."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}) as job:
        output = job.stdout.read()
        _, _, usage = os.wait4(job.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss * 1024, output


def measure(name, path, runs):
    greps, ours = zip(
        *((run([*GREP, path]), run([*DIAGNOSE, path])) for _ in range(runs)), strict=True
    )
    grep, seconds = (
        statistics.median(result[0] for result in results) for results in (greps, ours)
    )
    memory = max(result[1] for result in ours)
    right = json.loads(ours[0][2])["causes"][0]["id"] == "skel_unsigned"
    print(f"{name:26} {grep:7.2f} s {seconds:7.2f} s {seconds / grep:6.1f}x {memory / MB:6.0f} MB")
    return right and seconds <= MOST_TIMES_GREP * grep and memory <= MOST_MEMORY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--skip-1gb", action="store_true")
    arguments = parser.parse_args()
    logs = [("mixed logcat, 100 MB", ROUTINE, 100), ("repeated errors, 100 MB", ERRORS, 100)]
    logs += [] if arguments.skip_1gb else [("mixed logcat, 1 GB", ROUTINE, 1000)]
    logs += [("no two lines alike, 10 MB", UNIQUE, 10)]
    print(f"{'':26} {'grep':>9} {'diagnose':>9} {'ratio':>7} {'memory':>9}")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for name, templates, megabytes in logs:
            path = Path(folder) / "log.txt"
            write_log(path, templates, megabytes)
            within = measure(name, path, arguments.runs if megabytes == 100 else 1)
            met &= within or templates is UNIQUE
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
