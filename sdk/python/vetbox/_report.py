"""What a plugin answers: findings, and the files it declined."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import Final, TypeAlias

from ._file import File, Position

MAX_FINDINGS_PER_FILE: Final = 5000
"""A file keeps this many errors and this many warnings. One further finding counts the rest."""

Place: TypeAlias = tuple[int, int] | int | None
"""Where a finding belongs: a span such as `re.Match.span` gives, an offset, or `None` for the whole file."""

_WHOLE_FILE = Position(0, 0)


class Severity(Enum):
    """Whether a finding blocks the file."""

    ERROR = "error"
    """The file must not be deployed."""
    WARNING = "warning"
    """The file works, but almost surely not as its author meant."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One finding."""

    severity: Severity
    path: str
    start: Position
    end: Position | None
    """Just past its last character."""
    code: str
    """The rule's stable name, such as `no-tabs/tab`."""
    message: str
    help: str | None = None
    """How to mend it."""
    hide_source: bool = False
    """Keeps the source line out of reports, because it may hold a secret."""

    def __str__(self) -> str:
        line = f"{self.path}:{self.start.line}:{self.start.column}: {self.severity.value}[{self.code}]: {self.message}"
        return f"{line} (help: {self.help})" if self.help else line


class Report:
    """The findings of one call."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        """The findings, in the order they were reported."""
        self.declined: list[str] = []
        """The paths of the declined files."""
        self._counts: Counter[tuple[str, str]] = Counter()

    def error(
        self, file: File, place: Place, code: str, message: str, *, help: str | None = None, hide_source: bool = False
    ) -> None:
        """Reports a fault that must block the file."""
        self.add(Severity.ERROR, file, place, code, message, help=help, hide_source=hide_source)

    def warning(
        self, file: File, place: Place, code: str, message: str, *, help: str | None = None, hide_source: bool = False
    ) -> None:
        """Reports something that works, but almost surely not as its author meant."""
        self.add(Severity.WARNING, file, place, code, message, help=help, hide_source=hide_source)

    def add(
        self,
        severity: Severity,
        file: File,
        place: Place,
        code: str,
        message: str,
        *,
        help: str | None = None,
        hide_source: bool = False,
    ) -> None:
        """Reports a finding whose severity is decided at run time."""
        # Caught here, the mistake has the author's line. At the boundary it would be a bare trap.
        if not (isinstance(code, str) and isinstance(message, str) and isinstance(help, str | None)):
            raise TypeError("a finding's code, message and help must be strings")
        key = (file.path, severity.value)
        self._counts[key] += 1
        if self._counts[key] <= MAX_FINDINGS_PER_FILE:
            start, end = _locate(file, place)
            self.diagnostics.append(Diagnostic(severity, file.path, start, end, code, message, help, bool(hide_source)))

    def decline(self, file: File) -> None:
        """Says that a file is not this plugin's business, so that it does not count as checked."""
        self.declined.append(file.path)

    def lines(self) -> list[str]:
        """Each finding as one line of text, for assertions."""
        return [str(found) for found in self.diagnostics]

    def _finish(self) -> None:
        """Accounts for the findings that were over the limit."""
        for (path, severity), count in sorted(self._counts.items()):
            if count > MAX_FINDINGS_PER_FILE:
                message = f"{count - MAX_FINDINGS_PER_FILE} more {severity}s were left out"
                code = "vetbox/too-many-findings"
                self.diagnostics.append(Diagnostic(Severity(severity), path, _WHOLE_FILE, None, code, message))


def _locate(file: File, place: Place) -> tuple[Position, Position | None]:
    match place:
        case None:
            return _WHOLE_FILE, None
        case int():
            return file.position(place), None
        case (int(start), int(end)):
            return file.position(start), file.position(end) if end > start else None
    raise TypeError(f"a finding's place must be (start, end), an offset or None, not {place!r}")
