"""A file's text, and the conversion of offsets to lines and columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_NEWLINE = re.compile("\n")


class Position(NamedTuple):
    """A place in a file. Both numbers start at 1; line 0 is the whole file and column 0 the whole line."""

    line: int
    column: int


@dataclass(frozen=True)
class File:
    """A file to check, or a data file that has been read. Offsets are indexes into `text`."""

    path: str
    """The label that the caller gave the file."""
    text: str
    """The text, with any byte order mark and carriage returns."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's offset and its text, without the line ending or a byte order mark.

        Only a line feed ends a line, unlike in `str.splitlines`.
        """
        text, start = self.text, self._first_character
        while start < len(text):
            end = text.find("\n", start)
            if end < 0:
                end = len(text)
            yield start, text[start:end].removesuffix("\r")
            start = end + 1

    def position(self, offset: int) -> Position:
        """The position of the character at `offset`, or of the end of the text."""
        offset = min(max(offset, self._first_character), len(self.text))
        line = bisect_right(self._line_starts, offset)
        return Position(line, offset - self._line_starts[line - 1] + 1)

    def offset(self, line: int, column: int = 1) -> int:
        """The offset of a position, for parsers that report lines and columns. It stays on that line."""
        starts = self._line_starts
        line = min(max(line, 1), len(starts))
        end = starts[line] - 1 if line < len(starts) else len(self.text)
        return min(starts[line - 1] + max(column, 1) - 1, end)

    @property
    def _first_character(self) -> int:
        return 1 if self.text.startswith("\ufeff") else 0

    @cached_property
    def _line_starts(self) -> list[int]:
        return [self._first_character, *map(re.Match.end, _NEWLINE.finditer(self.text))]
