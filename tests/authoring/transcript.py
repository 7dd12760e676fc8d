"""Runs the commands of a Markdown page as written, in one shell.

- In a `console` block, `$ ` starts a command, and any lines after it are its output, with `...` for any text.
  A command must succeed, or exit with 1 if it ends in `# fails`.
- A block marked `file=PATH` is written there. A `diff` block is applied to that file instead.
"""

import doctest
import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Timer

_BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_PAGE_SECONDS = 1800


class _Shell:
    def __init__(self, folder: Path, environment: Mapping[str, str], scratch: Path) -> None:
        self.folder, self._output = folder, scratch / "output"
        self._process = subprocess.Popen(
            ["bash"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, command: str) -> tuple[int, str]:
        assert self._process.stdin and self._process.stdout
        # A command in the background keeps the old file, and so stays out of later output.
        self._output.unlink(missing_ok=True)
        script = f'{{ {command}\n}} >{shlex.quote(str(self._output))} 2>&1 </dev/null; echo "$? $PWD"'
        print(script, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, f"$ {command}\ndid not end"
        status, folder = answer.removesuffix("\n").split(" ", 1)
        self.folder = Path(folder)
        return int(status), self._output.read_text()

    def kill(self) -> None:
        """Ends the shell and all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.communicate()


def follow(page: Path, folder: Path, environment: Mapping[str, str]) -> int:
    """Returns how many commands it ran."""
    commands = 0
    with tempfile.TemporaryDirectory() as scratch:
        shell = _Shell(folder, environment, Path(scratch))
        deadline = Timer(_PAGE_SECONDS, shell.kill)
        deadline.start()
        try:
            for language, path, body in _BLOCK.findall(page.read_text()):
                if language == "console":
                    for command, shown in _commands(body):
                        _check(command, shown, *shell.run(command))
                        commands += 1
                elif path and language == "diff":
                    _patch(shell.folder / path, body)
                elif path:
                    (shell.folder / path).write_text(body)
        finally:
            deadline.cancel()
            shell.close()
    return commands


def _commands(block: str) -> Iterator[tuple[str, str]]:
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        yield command, shown


def _check(command: str, shown: str, status: int, output: str) -> None:
    assert status == int(command.endswith("# fails")), f"$ {command}\nexited with {status}:\n{output}"
    # A line of dots may also stand for no lines at all.
    pattern = re.sub(r"^\.\.\.\n", "...", shown, flags=re.MULTILINE)
    matches = doctest.OutputChecker().check_output(pattern, output, doctest.ELLIPSIS)
    assert matches or not shown, f"$ {command}\nprinted:\n{output}\nbut the page shows:\n{shown}"


def _patch(path: Path, diff: str) -> None:
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = path.read_text()
    assert text.count(before) == 1, f"{path} does not hold this exactly once:\n{before}"
    path.write_text(text.replace(before, after))
