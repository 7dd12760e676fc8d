"""What a plugin author does, with the binary in $VETBOX, in a folder outside the checkout.

Run from the root: `PYTHONPATH=tests/support python3 -m unittest discover -v -s tests/authoring`.
It needs Rust with the Wasm target, Go, Python with venv, Node.js, and their package registries.
"""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
import warnings
from functools import cache
from pathlib import Path

import transcript
import wire

CONFORMANCE = Path(__file__).parent / "conformance"
SOURCES = {"rust": "src/lib.rs", "go": "main.go", "python": "plugin.py"}
RELOAD_SECONDS = 180

_scratch = tempfile.TemporaryDirectory(prefix="vetbox-authoring-")
HOME = Path(_scratch.name).resolve()
VETBOX = HOME / "bin/vetbox"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("VETBOX_")} | {
    "PATH": f"{VETBOX.parent}{os.pathsep}{os.environ['PATH']}",
    # The Rust projects share their dependencies.
    "CARGO_TARGET_DIR": os.environ.get("AUTHORING_TARGET_DIR", str(HOME / "target")),
    "VETBOX_CACHE_DIR": str(HOME / "cache"),
    "NO_COLOR": "1",
}


def setUpModule():
    VETBOX.parent.mkdir()
    shutil.copy(wire.VETBOX, VETBOX)
    unittest.addModuleCleanup(_scratch.cleanup)


def vetbox(folder, *arguments, status=0, **variables):
    """Runs a command, and returns all that it printed."""
    done = subprocess.run(
        [VETBOX, *arguments],
        cwd=folder,
        env=ENVIRONMENT | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, f"vetbox {arguments} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def new(language, name="keys"):
    """A scaffold, inside a Cargo and a Go workspace that know nothing of it."""
    parent = Path(tempfile.mkdtemp(dir=HOME))
    (parent / "Cargo.toml").write_text("[workspace]\n")
    (parent / "go.work").write_text("go 1.24\n")
    vetbox(parent, "plugin", "new", name, "--lang", language)
    return parent / name


@cache
def tutorial():
    """Follows the tutorial once, and returns the folder with its projects."""
    folder = Path(tempfile.mkdtemp(dir=HOME))
    assert transcript.follow(wire.ROOT / "docs/tutorial.md", folder, ENVIRONMENT) > 20
    return folder


@cache
def conformance(language):
    """The same plugin in each language, which does what the lines of its input say."""
    project = new(language, "conformance")
    shutil.rmtree(project / "cases")
    shutil.copytree(CONFORMANCE / "cases", project / "cases")
    shutil.copy(CONFORMANCE / "plugin.toml", project)
    shutil.copy(CONFORMANCE / Path(SOURCES[language]).name, project / SOURCES[language])
    if language == "python":
        (project / ".venv").symlink_to(tutorial() / "python-keys/.venv")
    vetbox(project, "plugin", "build")
    return project


def run_cases(project, files, *flags, status):
    """Tests the project with only these files in `cases/`."""
    shutil.move(project / "cases", project / ".kept")
    try:
        (project / "cases").mkdir()
        for name, text in files.items():
            (project / "cases" / name).parent.mkdir(exist_ok=True)
            (project / "cases" / name).write_text(text)
        return vetbox(project, "plugin", "test", *flags, status=status)
    finally:
        shutil.rmtree(project / "cases")
        shutil.move(project / ".kept", project / "cases")


class Pages(unittest.TestCase):
    def test_the_tutorial_works_as_written(self):
        built = sorted(path.name for path in tutorial().glob("*-keys/*.wasm"))
        self.assertEqual(built, ["env-keys.wasm", "go-keys.wasm", "python-keys.wasm"])

    def test_the_javascript_example_works_as_written(self):
        for part in ["examples/javascript", "wit"]:
            shutil.copytree(wire.ROOT / part, HOME / part, ignore=shutil.ignore_patterns("node_modules", "*.wasm"))
        example = HOME / "examples/javascript"
        self.assertEqual(transcript.follow(example / "README.md", example, ENVIRONMENT), 4)
        (example / "plugin.js").write_text("// changed")
        self.assertIn("has changed since", vetbox(example, "plugin", "test", status=2))


class Deployment(unittest.TestCase):
    def test_a_running_server_takes_each_plugin_and_rejects_the_failing_case(self):
        warnings.simplefilter("ignore", ResourceWarning)  # The client lets its sockets close themselves.
        plugins = Path(tempfile.mkdtemp(dir=HOME))
        precompiled = tutorial() / "precompiled"
        flags = ["--no-bundled", "--plugins", plugins, "--precompiled", precompiled, "--cache-dir", HOME / "cold"]
        with wire.serve(*map(str, flags)) as client:
            for name in ["env-keys", "go-keys", "python-keys"]:
                with self.subTest(name):
                    project = tutorial() / name
                    failing, passing = (
                        wire.request({case: (project / "cases" / case).read_text()})
                        for case in ["duplicate.env", "valid.env"]
                    )
                    shutil.copy(project / f"{name}.wasm", plugins)
                    finding = f"'PORT' is set twice; remove one of the two lines [{name}/duplicate-key]"
                    deadline = time.monotonic() + RELOAD_SECONDS
                    while finding not in str(reply := client.ask(failing)) and time.monotonic() < deadline:
                        time.sleep(0.2)
                    self.assertEqual(reply["result"], "error")
                    self.assertIn((3, finding), [(error["line"], error["message"]) for error in reply["errors"]])
                    self.assertEqual(client.ask(passing)["result"], "valid")


class EveryLanguage:
    language: str

    def test_the_shared_cases_give_the_same_findings(self):
        output = vetbox(conformance(self.language), "plugin", "test", "--log")
        self.assertRegex(output, r"\| .*logged é")

    def test_a_crash_shows_its_message_and_place(self):
        project = conformance(self.language)
        source = (project / SOURCES[self.language]).read_text()
        line = source[: source.index("on purpose")].count("\n") + 1
        output = run_cases(project, {"a.txt": "log\ncrash\n"}, "--bless", status=1)
        self.assertRegex(output, rf"the plugin failed: .*{SOURCES[self.language]}:{line}\b.*on purpose")
        self.assertIn("logged é", output)

    def test_a_flood_of_findings_is_capped(self):
        output = run_cases(conformance(self.language), {"a.txt": "span\n" * 5003}, status=1)
        self.assertIn("+0:0 error[vetbox/too-many-findings]: 3 more errors were left out\n", output)
        self.assertEqual(output.count("error[conformance/span]"), 5000)

    def test_data_files_can_add_up_to_more_than_the_memory_limit(self):
        files = {f"a.txt.data/{number:02}.list": "x" * 4_000_000 for number in range(30)}
        output = run_cases(conformance(self.language), files | {"a.txt": "data\n"}, status=1)
        self.assertEqual(output.count("4000000 bytes"), 30, output)

    def test_a_missing_toolchain_gets_the_command_that_installs_it(self):
        command = {"rust": "sh.rustup.rs", "go": "go.dev/dl/go", "python": "pip install componentize-py"}
        output = vetbox(new(self.language), "plugin", "build", status=2, PATH=str(VETBOX.parent))
        self.assertIn(command[self.language], output)


class Rust(EveryLanguage, unittest.TestCase):
    language = "rust"

    def test_a_missing_target_gets_the_command_that_installs_it(self):
        project = new("rust")
        rustc = project / "rustc"
        rustc.write_text(f"#!/bin/sh\necho {project}/no-such-folder\n")
        rustc.chmod(0o755)
        output = vetbox(project, "plugin", "build", status=2, RUSTC=str(rustc))
        self.assertIn("rustup target add wasm32-unknown-unknown", output)

    def test_changed_findings_fail_with_a_diff(self):
        output = run_cases(conformance("rust"), {"a.txt": "decline\n", "a.txt.expected": "1:1 old\n"}, status=1)
        self.assertIn("    -1:1 old\n    +declined\n", output)

    def test_a_case_without_expectations_does_not_pass(self):
        self.assertIn("a.txt.expected is missing", run_cases(conformance("rust"), {"a.txt": ""}, status=1))

    def test_no_cases_is_no_pass(self):
        self.assertIn("there are no cases", run_cases(conformance("rust"), {}, status=2))

    def test_a_truncation_that_crashes_is_found(self):
        output = run_cases(conformance("rust"), {"a.txt": "crashes\n", "a.txt.expected": ""}, status=1)
        self.assertIn("given input truncated to 5 bytes, the plugin failed", output)


class Go(EveryLanguage, unittest.TestCase):
    language = "go"

    def test_the_collector_runs_while_the_clock_stands_still(self):
        output = run_cases(conformance("go"), {"a.txt": "span\nchurn\nspan\n"}, status=1)
        self.assertEqual(output.count("error[conformance/span]: 'span'"), 2, output)


class Python(EveryLanguage, unittest.TestCase):
    language = "python"

    def test_modules_that_the_standard_library_loads_late_are_there(self):
        output = run_cases(conformance("python"), {"a.txt": "late\n"}, status=1)
        self.assertIn("warning[conformance/late]: 2024 xn--9ca", output)
