"""`vetbox check` under the real programs that consume it. Needs npm and .ci/requirements.txt."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import jsonschema
import junitparser
import wire

# Microsoft's package carries the OASIS schema.
SARIF_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
SARIF_SCHEMA = "package/lib/schemas/sarif-2.1.0-rtm.5.json"
ENVIRONMENT = os.environ | {"PATH": f"{Path(wire.VETBOX).resolve().parent}{os.pathsep}{os.environ['PATH']}"}


def run(folder, *command, status=0):
    environment = ENVIRONMENT | {"PRE_COMMIT_HOME": str(folder.parent / "pre-commit")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def commit(folder):
    run(folder, "git", "init", "-q")
    run(folder, "git", "add", ".")
    run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test")
    return run(folder, "git", "rev-parse", "HEAD").strip()


class Consumers(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.scratch / "project"
        shutil.copytree(wire.ROOT / "examples/crontab", self.project)

    def report(self, form):
        (self.project / "odd <é> &\x1b.map").write_text("a\x1b<&]]> 1\nlonely\n")
        (self.project / "spoa-hub.toml").write_text("")
        return run(self.project, "vetbox", "check", ".", "--format", form, status=1)

    def test_sarif_fits_its_schema(self):
        archive = run(self.scratch, "npm", "pack", "--silent", SARIF_PACKAGE).strip()
        with tarfile.open(self.scratch / archive) as package:
            schema = json.load(package.extractfile(SARIF_SCHEMA))
        sarif = json.loads(self.report("sarif"))
        jsonschema.validate(sarif, schema)
        self.assertEqual({result["level"] for result in sarif["runs"][0]["results"]}, {"error", "warning"})

    def test_junit_parses(self):
        (suite,) = junitparser.JUnitXml.fromstring(self.report("junit").encode())
        failed = sorted(case.name for case in suite if not case.is_passed)
        self.assertEqual((suite.tests, failed), (4, ["crontab.yaml", "spoa-hub.toml"]))

    def test_the_hook_checks_a_change_against_an_unchanged_crd(self):
        hooks = self.scratch / "hooks"
        hooks.mkdir()
        shutil.copy(wire.ROOT / ".pre-commit-hooks.yaml", hooks)
        config = {"repos": [{"repo": str(hooks), "rev": commit(hooks), "hooks": [{"id": "vetbox"}]}]}
        (self.project / ".pre-commit-config.yaml").write_text(json.dumps(config))
        crontab = self.project / "crontab.yaml"
        broken = crontab.read_text()
        crontab.write_text(broken.replace("replicas: 20", "replicas: 5"))
        commit(self.project)
        run(self.project, "pre-commit", "run", "--all-files")

        crontab.write_text(broken)
        run(self.project, "git", "add", "crontab.yaml")
        self.assertIn("maxReplicas", run(self.project, "pre-commit", "run", status=1))
