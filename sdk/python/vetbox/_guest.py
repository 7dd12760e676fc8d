"""Joins the SDK's types to the WIT world. Only the build imports this, with the bindings that it generates."""

# mypy: disable-error-code="import-not-found"

import json
import logging
import sys
from collections.abc import Iterator
from importlib import import_module

from componentize_py_types import Err
from wit_world.imports import host, types

from ._failure import describe
from ._file import File, Position
from ._report import Diagnostic
from ._request import DataFile, Request, Validator

# The standard library imports these on first use, which is too late: the sandbox has no files.
_CODECS = ["ascii", "cp1252", "idna", "latin_1", "punycode", "unicode_escape"]
_CODECS += ["utf_8_sig", "utf_16", "utf_16_be", "utf_16_le"]
for _module in ["_strptime", *(f"encodings.{codec}" for codec in _CODECS)]:
    import_module(_module)


class _HostRequest(Request):
    def _list_data_files(self) -> Iterator[DataFile]:
        return (DataFile(file.path, file.size, host.read_data_file) for file in host.list_data_files())


class _HostLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # DEBUG, INFO, WARNING and ERROR are 10 to 40, and the world's levels are 0 to 3.
        level = host.Level(min(max(record.levelno // 10 - 1, 0), 3))
        host.log(level, _valid(self.format(record)))


def export(function: Validator) -> type:
    """The class that componentize-py looks for, under the name `Plugin`."""

    class Plugin:
        def validate(self, request: types.Request) -> types.Report:
            try:
                return _run(request, function)
            except BaseException as error:  # noqa: BLE001 - whatever escapes would be a bare trap.
                raise Err(_valid(describe(error))) from None
            finally:
                sys.stdout.flush()
                sys.stderr.flush()

    # Only now, after the plugin's own imports: there is no host to log to during the build.
    logging.basicConfig(handlers=[_HostLog()], format="%(message)s", force=True)
    if logging.root.level == logging.WARNING:
        logging.root.setLevel(logging.DEBUG)
    return Plugin


def _run(given: types.Request, function: Validator) -> types.Report:
    files = (File(file.path, file.content) for file in given.files)
    report = _HostRequest(files, settings=json.loads(given.settings), staged_root=given.staged_root).run(function)
    return types.Report([_lower(found) for found in report.diagnostics], report.declined)


def _lower(found: Diagnostic) -> types.Diagnostic:
    return types.Diagnostic(
        severity=types.Severity[found.severity.name],
        path=found.path,
        start=_lower_position(found.start),
        end=_lower_position(found.end) if found.end else None,
        code=_valid(found.code),
        message=_valid(found.message),
        help=_valid(found.help) if found.help else None,
        hide_source=found.hide_source,
    )


def _lower_position(position: Position) -> types.Position:
    return types.Position(position.line, position.column)


def _valid(text: str) -> str:
    """Replaces lone surrogates, which `json.loads` can make and the host would refuse."""
    return text.encode(errors="replace").decode()
