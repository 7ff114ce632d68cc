"""Times pexpect on request: reads a workload's name from each line, and prints its milliseconds."""
import sys
import time

import pexpect


def search():
    child = pexpect.spawn("sh", ["-c", "seq 1 1000000; echo done in 42 ms; read line"], timeout=None)
    started = time.perf_counter()
    child.expect(r"done in (\d+) ms")
    elapsed = time.perf_counter() - started
    child.close(force=True)
    return elapsed


def round_trips(count, delays):
    child = pexpect.spawn("cat", echo=False)
    if not delays:
        child.delaybeforesend = child.delayafterread = None
    child.sendline("warm")
    child.expect_exact("warm")
    started = time.perf_counter()
    for number in range(count):
        child.sendline(f"<{number}>")
        child.expect_exact(f"<{number}>")
    elapsed = time.perf_counter() - started
    child.close(force=True)
    return elapsed / count


WORKLOADS = {"search": search, "defaults": lambda: round_trips(5, True), "no delays": lambda: round_trips(2000, False)}

print("ready", flush=True)
for name in sys.stdin:
    print(WORKLOADS[name.strip()]() * 1000, flush=True)
