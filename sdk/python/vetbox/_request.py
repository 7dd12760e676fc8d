"""What a plugin is given: files, settings and data files."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from inspect import iscoroutine, isgenerator
from typing import Any, TypeAlias

from ._file import File
from ._report import Report

Validator: TypeAlias = Callable[["Request", Report], None]
"""A plugin's function. Faults in the files belong in the report; an exception means that it could not do its job."""


class DataFile:
    """A file that configs may refer to. Its text is fetched from the host only when asked for."""

    def __init__(self, path: str, size: int, fetch: Callable[[str], str]) -> None:
        self.path = path
        """The label that the caller gave the file."""
        self.size = size
        """The length of its text, in bytes of UTF-8."""
        self._fetch = fetch
        self._loaded: File | None = None

    def load(self) -> File:
        """The file, read once and kept for the rest of the call."""
        self._loaded = self.read()
        return self._loaded

    def read(self) -> File:
        """The file, not kept, for scanning many files in little memory."""
        return self._loaded or File(self.path, self._fetch(self.path))


class Request:
    """One call's input. Tests make their own, and call `run`."""

    def __init__(
        self,
        files: Iterable[File],
        *,
        data_files: Iterable[File] = (),
        settings: Mapping[str, Any] | None = None,
        staged_root: str | None = None,
    ) -> None:
        self.files = list(files)
        """The files to check."""
        self.settings: Mapping[str, Any] = settings or {}
        """The operator's settings, which have passed the manifest's schema. Defaults are not filled in."""
        self.staged_root = staged_root
        """The folder under which configs know relative data files."""
        self._texts = {file.path: file.text for file in data_files}

    @cached_property
    def data_files(self) -> Mapping[str, DataFile]:
        """The data files that the manifest's `data_files` globs match, by exact path and in its order.

        `vetbox check` splits a run into batches and lists the other batches' files here, so look in both
        `files` and this for definitions that apply everywhere.
        """
        return {file.path: file for file in self._list_data_files()}

    def staged_name(self, path: str) -> str:
        """The one name by which a config can refer to the file at `path`: `<staged_root>/<path>`."""
        name = posixpath.normpath(posixpath.join(self.staged_root or "", path))
        return name[1:] if name.startswith("//") else name

    def run(self, validate: Validator) -> Report:
        """Runs a plugin's function on this request, as the sandbox would."""
        report = Report()
        function: Callable[[Request, Report], object] = validate
        returned = function(self, report)
        # Findings that were returned or yielded would be lost, and every file would pass.
        if returned is not None:
            if iscoroutine(returned) or isgenerator(returned):
                returned.close()
            raise TypeError(f"validate must add to the report and return None, not a {type(returned).__name__}")
        report._finish()
        return report

    def _list_data_files(self) -> Iterator[DataFile]:
        for path, text in sorted(self._texts.items()):
            yield DataFile(path, len(text.encode()), self._texts.__getitem__)
