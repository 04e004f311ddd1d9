"""``lpaikit diagnose`` on large logcats, as a whole process, against grep. Linux only.

Usage: python tests/benchmarks/bench_diagnose.py [--runs N] [--megabytes N]

The logs are of the benchmark's own making. Times are CPU times.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

MB = 1_000_000
MOST_TIMES_GREP, MOST_MEMORY = 15, 100 * MB
DIAGNOSE = [sys.executable, "-m", "lpaikit", "diagnose", "--json"]
GREP = ["grep", "-ciE", "qnn|rpc|dsp|lpai"]

VOCABULARY = """
activity adapter alarm allocate audio backend battery binder bluetooth broadcast buffer bundle
cache callback camera cannot channel client closed config connection context created denied device
display driver error event expired failed file focus for found frame from handle in input intent
invalid job key launcher layer library listener load lock manager map media memory missing network
not notification of open package permission policy power process provider queue received register
release request resumed scan sensor service session signal size socket start state stopped storage
surface sync task thread timeout to token transaction unable update user version wake window with
"""
WORDS = VOCABULARY.split()
ABOUT_QNN = [
    "I QnnLpai: graph kws queued in {n} us, handle {hex}",
    "D adsprpc: invoke on handle {hex} took {n} us, domain 0",
    "V lpai_app: frame {n} queued for {package}, status 0x0",
    "W QnnLpai: queue depth {n}, error count 0",
]
CAUSE = "01-15 11:00:00.000  4100  4100 E adsprpc: signature verify start failed\n"
# For each log: the share of lines that are about QNN, and whether the target applies.
LOGS = {"varied logcat": (0.002, True), "four lines in ten about QNN": (0.4, False)}


def wording(chance):
    tag = "".join(word.title() for word in chance.sample(WORDS, 2))
    words = [*chance.choices(WORDS, k=chance.randint(3, 9)), "{package}", "{hex}", "{n}"]
    chance.shuffle(words)
    return f"{chance.choice('VDDIIIWE')} {tag}: {' '.join(words)}"


def write_log(path, share, megabytes):
    """No two lines are alike. The line that decides comes last, so all have to be read."""
    chance = random.Random(0)
    others = [(chance.randrange(500, 4000), wording(chance)) for _ in range(4000)]
    ours = [(4100, text) for text in ABOUT_QNN]
    size = 0
    with path.open("w") as file:
        while size < megabytes * MB:
            process, text = chance.choice(ours if chance.random() < share else others)
            text = text.format(
                n=chance.randrange(100_000),
                hex=hex(chance.getrandbits(48)),
                package=".".join(["com", *chance.choices(WORDS, k=3)]),
            )
            clock = f"{chance.randrange(60):02}:{chance.uniform(0, 60):06.3f}"
            size += file.write(f"01-15 10:{clock} {process:5} {process:5} {text}\n")
        file.write(CAUSE)


def run(command):
    """Seconds, peak bytes and output. A pipe, since grep stops early if it writes to nowhere."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}) as job:
        output = job.stdout.read()
        _, _, usage = os.wait4(job.pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output


def measure(name, path, runs):
    greps, ours = zip(
        *((run([*GREP, path]), run([*DIAGNOSE, path])) for _ in range(runs)), strict=True
    )
    grep, seconds = (
        statistics.median(result[0] for result in results) for results in (greps, ours)
    )
    memory = max(result[1] for result in ours)
    right = json.loads(ours[0][2])["causes"][0]["id"] == "skel_unsigned"
    print(f"{name:28} {grep:7.2f} s {seconds:7.2f} s {seconds / grep:6.1f}x {memory / MB:6.0f} MB")
    return right and seconds <= MOST_TIMES_GREP * grep and memory <= MOST_MEMORY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--megabytes", type=int, default=100)
    arguments = parser.parse_args()
    print(f"{'':28} {'grep':>9} {'diagnose':>9} {'ratio':>7} {'memory':>9}")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        for name, (share, has_target) in LOGS.items():
            path = Path(folder) / "log.txt"
            write_log(path, share, arguments.megabytes)
            met &= measure(name, path, arguments.runs if has_target else 1) or not has_target
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
