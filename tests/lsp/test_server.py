"""The language server, through pygls's client over standard input and output."""

import asyncio
import sys
from contextlib import asynccontextmanager
from functools import wraps
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from tests.helpers import BASE

pytestmark = pytest.mark.slow

INVALID_SOURCE = "language x extends base\nspelling:\n  {𐌰 e\u0301} -> {ɡ g}\n"
INVALID_SOURCE += "rule lenition:\n  s  -> z / V _ [+high αback]\ntests:\n  asi -> a z i\n"
VALID_SOURCE = INVALID_SOURCE.replace("ɡ g", "ɡ k")
TIMEOUT_SECONDS = 120


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("test", "1")
        self.published = asyncio.Queue()
        self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    def open_file(self, name, text):
        item = lsp.TextDocumentItem(Path(name).absolute().as_uri(), "feat", 1, text)
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return lsp.TextDocumentIdentifier(item.uri)

    def change_file(self, file, version, text):
        identifier = lsp.VersionedTextDocumentIdentifier(version, file.uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.text_document_did_change(lsp.DidChangeTextDocumentParams(identifier, changes))

    async def wait_for_diagnostics(self, file):
        while (params := await self.published.get()).uri != file.uri:
            pass
        return params.diagnostics

    async def get_hover(self, file, line, character):
        hover = await self.text_document_hover_async(lsp.HoverParams(file, lsp.Position(line, character)))
        return hover.contents.value


@asynccontextmanager
async def start_editor():
    Path("base.feat").write_bytes(BASE.read_bytes())
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "featc", "lsp")
    await editor.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    editor.initialized(lsp.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()


def run_async(test):
    @wraps(test)
    def run_test(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), TIMEOUT_SECONDS))

    return run_test


@run_async
async def test_diagnostics_follow_edits():
    async with start_editor() as editor:
        file = editor.open_file("x.feat", INVALID_SOURCE)
        (error,) = await editor.wait_for_diagnostics(file)
        # In UTF-16, the Gothic letter counts as two units and the accent as one.
        assert error.range == lsp.Range(lsp.Position(2, 16), lsp.Position(2, 17))
        assert error.code == "unknown-name"
        params = lsp.CodeActionParams(file, error.range, lsp.CodeActionContext([]))
        (fix,) = await editor.text_document_code_action_async(params)
        assert list(fix.edit.changes[file.uri]) == [lsp.TextEdit(error.range, "ɡ")]

        editor.change_file(file, 2, VALID_SOURCE)
        assert not await editor.wait_for_diagnostics(file)
        editor.change_file(file, 3, VALID_SOURCE.replace("a z i", "a s i"))
        (failure,) = await editor.wait_for_diagnostics(file)
        assert "`asi` gives `a z i`" in failure.message


@run_async
async def test_fix_missing_result():
    source = "language x\nsystem s:\n  phonemes x ɡ from ipa:binary\nrule r:\n  x -> [+voice]\n"
    async with start_editor() as editor:
        file = editor.open_file("x.feat", source)
        (error,) = await editor.wait_for_diagnostics(file)
        params = lsp.CodeActionParams(file, error.range, lsp.CodeActionContext([]))
        edits = [fix.edit.changes[file.uri][0] for fix in await editor.text_document_code_action_async(params)]
        assert [(edit.range.start.line, edit.new_text) for edit in edits] == [
            (2, "ɡ ɣ"),
            (4, "[+voice -continuant -delayed-release]"),
        ]


@run_async
async def test_hover_shows_features():
    async with start_editor() as editor:
        file = editor.open_file("x.feat", VALID_SOURCE)
        assert "\nk\nfeatures: [dorsal" in await editor.get_hover(file, 2, 16)
        assert "\na e i u y\n" in await editor.get_hover(file, 4, 12)
        assert "\ni ɯ y u\n" in await editor.get_hover(file, 4, 18)
        assert "x.feat:5  s -> z" in await editor.get_hover(file, 6, 3)


@run_async
async def test_navigate_and_format():
    async with start_editor() as editor:
        file = editor.open_file("x.feat", VALID_SOURCE)
        location = await editor.text_document_definition_async(lsp.DefinitionParams(file, lsp.Position(4, 12)))
        assert (location.uri, location.range.start) == (Path("base.feat").absolute().as_uri(), lsp.Position(20, 6))
        symbols = await editor.text_document_document_symbol_async(lsp.DocumentSymbolParams(file))
        assert [symbol.name for symbol in symbols] == ["x", "spelling", "lenition", "tests"]
        params = lsp.DocumentFormattingParams(file, lsp.FormattingOptions(2, True))
        (edit,) = await editor.text_document_formatting_async(params)
        assert edit.new_text == VALID_SOURCE.replace("s  ->", "s ->")


@run_async
async def test_complete_unfinished_line():
    async with start_editor() as editor:
        file = editor.open_file("x.feat", VALID_SOURCE)
        await editor.wait_for_diagnostics(file)
        editor.change_file(file, 2, VALID_SOURCE + "rule r:\n  p -> [+vo")
        assert await editor.wait_for_diagnostics(file)
        features = await editor.text_document_completion_async(lsp.CompletionParams(file, lsp.Position(8, 11)))
        assert "+voice" in [item.label for item in features]
        assert features[0].text_edit.range.start.character == 8
        phonemes = await editor.text_document_completion_async(lsp.CompletionParams(file, lsp.Position(8, 7)))
        assert [item.label for item in phonemes if "dorsal +sonorant" in item.filter_text] == ["ŋ"]


@run_async
async def test_child_sees_unsaved_parent(write_file):
    saved_text = "language parent extends turkish\n"
    async with start_editor() as editor:
        parent = editor.open_file(write_file("parent.feat", saved_text), saved_text)
        child = editor.open_file("child.feat", "language child extends parent\ntests:\n  bir -> b i\n")
        assert len(await editor.wait_for_diagnostics(child)) == 1
        editor.change_file(parent, 2, saved_text + "rule loss:\n  r -> 0\n")
        assert len(await editor.wait_for_diagnostics(child)) == 0
        editor.text_document_did_close(lsp.DidCloseTextDocumentParams(parent))
        assert len(await editor.wait_for_diagnostics(child)) == 1


@run_async
async def test_publish_data_file_warning(write_file):
    write_file("words.tsv", "aga\ta g a\n")
    async with start_editor() as editor:
        file = editor.open_file("x.feat", 'language x extends base\nlexicon "words.tsv"\n')
        (warning,) = await editor.wait_for_diagnostics(file)
        assert warning.severity == lsp.DiagnosticSeverity.Warning
        assert "`g` (U+0067) is read as `ɡ`" in warning.message
