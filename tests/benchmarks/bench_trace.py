"""How the trace check's time grows with the number of leaked contexts.

Usage: python tests/benchmarks/bench_trace.py
"""

import time

from lpaikit import trace


def leaking(contexts):
    calls = ["backendCreate(log, NULL, &backend_0)"]
    for number in range(contexts):
        calls += [
            f"contextCreateFromBinary(backend_0, NULL, NULL, data, 16, &context_{number}, NULL)",
            f'graphRetrieve(context_{number}, "kws", &kws)',
        ]
        if number % 2:
            calls.append(f"contextFree(context_{number}, NULL)")
    return "".join(f"  VALIDATE(error, interface.{call});\n" for call in calls) + "}\n"


def cpu_seconds(leaks):
    text = leaking(2 * leaks)
    start = time.process_time()
    report = trace.check_text(text)
    spent = time.process_time() - start
    assert sum("context" in finding.message for finding in report.findings) == leaks
    return spent


if __name__ == "__main__":
    few, many = cpu_seconds(4_000), cpu_seconds(16_000)
    print(f"4,000 leaks: {few:.2f} s; 16,000: {many:.2f} s; ratio {many / few:.1f} (4 is linear)")
