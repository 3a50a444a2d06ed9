"""A command whose reader exits early."""

import pytest


@pytest.mark.slow
def test_closed_pipe_exits_quietly(start_cli, write_file):
    with start_cli("transcribe", "turkish", "-i", write_file("long.txt", "al\n" * 500_000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
