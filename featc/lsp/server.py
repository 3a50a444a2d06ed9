"""Handlers for the Language Server Protocol, and conversion between its types and featc's."""

import asyncio
import os
import re
import threading
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from featc.diagnostics import Diagnostic, FeatError, Span
from featc.lsp.completion import list_completions
from featc.lsp.definition import find_definition
from featc.lsp.document import Document
from featc.lsp.hover import get_hover
from featc.syntax import tree
from featc.syntax.formatter import format_source

_DEBOUNCE_SECONDS = 0.03
_COMPLETION_KINDS = {
    "feature": lsp.CompletionItemKind.EnumMember,
    "class": lsp.CompletionItemKind.Class,
    "phoneme": lsp.CompletionItemKind.Constant,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_SYMBOL_KINDS: dict[type[tree.Node], lsp.SymbolKind] = {
    tree.Class: lsp.SymbolKind.Class,
    tree.Rule: lsp.SymbolKind.Function,
}

server = LanguageServer("featc", "0.1", text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
_documents_by_uri: dict[str, Document] = {}
_shutdown_requested = threading.Event()


def run_server() -> int:
    """Serve on standard input and output, and return the protocol's exit status: 0 after `shutdown`, else 1."""
    _shutdown_requested.clear()
    server.start_io()  # it discards the status that pygls computes
    return 0 if _shutdown_requested.is_set() else 1


@server.feature(lsp.SHUTDOWN)
def _handle_shutdown(params: None) -> None:
    _shutdown_requested.set()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _handle_open(params: lsp.DidOpenTextDocumentParams) -> None:
    _publish_diagnostics(params.text_document.uri, recompile=True)
    _recompile_dependents(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def _handle_change(params: lsp.DidChangeTextDocumentParams) -> None:
    await asyncio.sleep(_DEBOUNCE_SECONDS)
    uri = params.text_document.uri
    if uri in _documents_by_uri and server.workspace.get_text_document(uri).version == params.text_document.version:
        _publish_diagnostics(uri)
        _recompile_dependents(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def _handle_save(params: lsp.DidSaveTextDocumentParams) -> None:
    """Recompile the other open files, which may extend the saved one."""
    for uri in list(_documents_by_uri):
        if uri != params.text_document.uri:
            _publish_diagnostics(uri, recompile=True)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _handle_close(params: lsp.DidCloseTextDocumentParams) -> None:
    _documents_by_uri.pop(params.text_document.uri, None)
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))
    _recompile_dependents(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
def _handle_code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    document = _get_document(uri)
    selected_lines = range(params.range.start.line + 1, params.range.end.line + 2)
    actions = []
    for diagnostic in document.compilation.diagnostics:
        span = diagnostic.span
        if not span or span.file != document.file or span.line not in selected_lines:
            continue
        for fix in diagnostic.list_fixes():
            if fix.span.file == document.file:
                edit = lsp.WorkspaceEdit({uri: [lsp.TextEdit(_to_range(fix.span), fix.text)]})
                resolved = [_to_lsp_diagnostic(document, diagnostic)]
                actions.append(lsp.CodeAction(fix.title, lsp.CodeActionKind.QuickFix, resolved, edit=edit))
    return actions


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _handle_hover(params: lsp.HoverParams) -> lsp.Hover | None:
    document = _get_document(params.text_document.uri)
    hover = get_hover(document, *_to_line_and_column(document, params.position))
    if hover is None:
        return None
    span, text = hover
    # The code fence must be longer than any run of backticks in the text.
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, f"{fence}\n{text}\n{fence}"), _to_range(span))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["[", "+"]))
def _handle_completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    document = _get_document(params.text_document.uri)
    line, column = _to_line_and_column(document, params.position)
    start_column, completions = list_completions(document, line, column)
    start = _to_position(line, _get_line_text(document, params.position), start_column)
    replaced_range = lsp.Range(start, params.position)
    return [
        lsp.CompletionItem(
            completion.text,
            kind=_COMPLETION_KINDS[completion.kind],
            detail=completion.detail,
            filter_text=completion.filter_text,
            text_edit=lsp.TextEdit(replaced_range, completion.text),
        )
        for completion in completions
    ]


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _handle_definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    document = _get_document(params.text_document.uri)
    span = find_definition(document, *_to_line_and_column(document, params.position))
    return _to_location(span) if span else None


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _handle_document_symbol(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    symbols = []
    for node in _get_document(params.text_document.uri).parse_declarations():
        keyword = type(node).__name__.lower()
        name = getattr(getattr(node, "name", None), "text", "").strip() or keyword
        head_range = _to_range(node.span)
        last_line = [node, *getattr(node, "lines", ())][-1]
        full_range = lsp.Range(head_range.start, _to_range(last_line.span).end)
        kind = _SYMBOL_KINDS.get(type(node), lsp.SymbolKind.Struct)
        symbols.append(lsp.DocumentSymbol(name, kind, full_range, head_range, detail=keyword))
    return symbols


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _handle_formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    document = _get_document(params.text_document.uri)
    try:
        formatted = format_source(document.text, document.file)
    except FeatError:
        return None
    end = _to_position(len(document.lines), document.lines[-1], len(document.lines[-1]) + 1)
    return [lsp.TextEdit(lsp.Range(lsp.Position(0, 0), end), formatted)] if formatted != document.text else []


def _get_document(uri: str, *, recompile: bool = False) -> Document:
    """Return the document at `uri`. It is compiled if its text has changed, or if `recompile` is true."""
    text_document = server.workspace.get_text_document(uri)
    previous = _documents_by_uri.get(uri)
    if previous is None or recompile or previous.text != text_document.source:
        open_files = server.workspace.text_documents.values()
        buffers = {os.path.realpath(file.path): file.source for file in open_files}
        _documents_by_uri[uri] = Document(text_document.source, text_document.path, previous, buffers)
    return _documents_by_uri[uri]


def _publish_diagnostics(uri: str, *, recompile: bool = False) -> None:
    document = _get_document(uri, recompile=recompile)
    diagnostics = [_to_lsp_diagnostic(document, diagnostic) for diagnostic in document.compilation.diagnostics]
    version = server.workspace.get_text_document(uri).version
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))


def _recompile_dependents(changed_uri: str) -> None:
    """Publish new diagnostics for the open files that depend on the one at `changed_uri`."""
    path = os.path.realpath(server.workspace.get_text_document(changed_uri).path)
    for uri, document in list(_documents_by_uri.items()):
        if uri != changed_uri and path in document.dependencies:
            _publish_diagnostics(uri, recompile=True)


def _to_lsp_diagnostic(document: Document, diagnostic: Diagnostic) -> lsp.Diagnostic:
    """A diagnostic in another file is shown at the first declaration, with a link to its own location."""
    span = diagnostic.span
    message = diagnostic.message
    related = list(diagnostic.related)
    if span and span.file != document.file:
        related.append((span, message))
        message = f"{span}: {message}"
        span = None
    if span is None:
        span = next((declaration.span for declaration in document.parse_declarations()), Span(document.file, 1))
    return lsp.Diagnostic(
        _to_range(span),
        "\n".join(filter(None, [message, *diagnostic.details, diagnostic.hint])),
        lsp.DiagnosticSeverity.Error if diagnostic.severity == "error" else lsp.DiagnosticSeverity.Warning,
        code=diagnostic.code,
        source="featc",
        related_information=[
            lsp.DiagnosticRelatedInformation(_to_location(related_span), note) for related_span, note in related
        ],
    )


def _to_position(line: int, line_text: str, column: int) -> lsp.Position:
    """Convert a column in code points to the client's units, which are usually UTF-16. LSP counts from 0."""
    return lsp.Position(max(0, line - 1), server.workspace.position_codec.client_num_units(line_text[: column - 1]))


def _to_range(span: Span) -> lsp.Range:
    start = _to_position(span.line, span.text, span.column)
    end = _to_position(span.line, span.text, span.column + span.length)
    return lsp.Range(start, end)


def _to_location(span: Span) -> lsp.Location:
    return lsp.Location(Path(span.file).absolute().as_uri(), _to_range(span))


def _to_line_and_column(document: Document, position: lsp.Position) -> tuple[int, int]:
    """The inverse of `_to_position`."""
    text = _get_line_text(document, position)
    count_units = server.workspace.position_codec.client_num_units
    prefix_lengths = range(1, min(len(text), position.character) + 1)
    preceding_count = sum(count_units(text[:length]) <= position.character for length in prefix_lengths)
    return position.line + 1, preceding_count + 1


def _get_line_text(document: Document, position: lsp.Position) -> str:
    return document.lines[position.line] if position.line < len(document.lines) else ""
