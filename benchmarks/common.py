"""Timing of processes, and Markdown output, for all benchmarks."""

import ctypes
import os
import subprocess
import sys
import time

FEATC = [sys.executable, "-m", "featc"]


def time_command(command, repeats=1, **options):
    """Return the shortest wall time of `repeats` runs of `command`, and its standard output."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.run(list(map(str, command)), **({"stdout": subprocess.PIPE, "check": True} | options))
        times.append(time.perf_counter() - start)
    return min(times), process.stdout


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def measure_command(command):
    """Return the wall time of one run of `command`, its peak memory in MB, and its standard output."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, usage.ru_maxrss >> 10, stdout


def time_espeak(lines):
    """Return the seconds that eSpeak NG's library takes for the Polish `lines`. Each call transcribes one clause."""
    espeak = ctypes.CDLL("libespeak-ng.so.1")
    espeak.espeak_Initialize(2, 0, None, 0)
    espeak.espeak_SetVoiceByName(b"pl")
    espeak.espeak_TextToPhonemes.restype = ctypes.c_char_p
    start = time.perf_counter()
    for line in lines:
        encoded = line.encode()
        cursor = ctypes.c_char_p(encoded)
        while cursor:
            espeak.espeak_TextToPhonemes(ctypes.byref(cursor), 1, 2)
    return time.perf_counter() - start
