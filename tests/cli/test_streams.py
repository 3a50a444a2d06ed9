"""The command with closed or full standard streams, and the exit status of the language server."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.skipif(sys.platform != "linux", reason="requires a POSIX shell and /dev/full")
@pytest.mark.parametrize(
    ("command", "status", "stdout", "error"),
    [
        ("transcribe polish kot >&-", 1, "", "cannot write to standard output"),
        ("transcribe polish kot --json >/dev/full", 1, "", "cannot write to standard output: no space"),
        ("show turkish >/dev/full", 1, "", "cannot write to standard output: no space"),
        ("transcribe polish <&-", 1, "", "cannot read standard input"),
        ("encode turkish <&-", 1, "", "cannot read standard input"),
        ("transcribe polish kot <&-", 0, "kɔt\n", ""),
        ("transcribe polish kot 2>&-", 0, "kɔt\n", ""),
        ("transcribe polish k☃t 2>&-", 1, "\n", ""),
        ("transcribe polish k☃t 2>/dev/full", 1, "\n", ""),
        ("encode turkish al -o out.npy >&- 2>&- <&-", 0, "", ""),
    ],
)
def test_unusable_stream(command, status, stdout, error):
    arguments = ["sh", "-c", f'"$0" -m featc {command}', sys.executable]
    result = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)
    assert (result.returncode, result.stdout) == (status, stdout)
    assert error in result.stderr
    assert len(result.stderr.splitlines()) == (2 if error else 0)


@pytest.mark.parametrize(("methods", "status"), [(["initialize", "shutdown", "exit"], 0), (["initialize", "exit"], 1)])
def test_server_exit_status(start_cli, methods, status):
    requests = b""
    for index, method in enumerate(methods):
        message = {"jsonrpc": "2.0", "method": method}
        if method != "exit":
            message["id"] = index
        if method == "initialize":
            message["params"] = {"processId": None, "rootUri": None, "capabilities": {}}
        body = json.dumps(message).encode()
        requests += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    process = start_cli("lsp")
    process.communicate(requests, timeout=120)
    assert process.returncode == status
