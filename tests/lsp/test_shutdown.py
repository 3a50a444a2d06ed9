"""The end of a language server process."""

import json

import pytest


@pytest.mark.slow
def test_exit_quietly(start_cli):
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    process = start_cli("lsp")
    _, errors = process.communicate(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
    assert (process.returncode, errors) == (0, b"")
