"""Coraza's names, read from its source so that the generator reaches every one of them."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Vocabulary:
    directives: list[str]
    variables: list[str]
    operators: list[str]
    actions: list[str]
    transformations: list[str]
    ctl_options: list[str]
    crs_files: list[str]
    crs_rules: list[str]
    """Each is a whole chain, as it is written."""
    crs_ids: list[str]
    crs_tags: list[str]
    crs_messages: list[str]


def module_folder(module: str) -> Path:
    answer = subprocess.run(["go", "mod", "download", "-json", module], cwd=HERE, check=True, capture_output=True)
    return Path(json.loads(answer.stdout)["Dir"])


def names(folder: Path, glob: str, pattern: str) -> list[str]:
    texts = [path.read_text() for path in folder.glob(glob) if not path.name.endswith("_test.go")]
    found = sorted({name for text in texts for name in re.findall(pattern, text, re.MULTILINE)})
    assert found, f"nothing in {folder / glob} matches {pattern}"
    return found


def load() -> Vocabulary:
    coraza = module_folder("github.com/corazawaf/coraza/v3") / "internal"
    crs = module_folder("github.com/corazawaf/coraza-coreruleset/v4") / "rules/@owasp_crs"
    registered = r'^\s*Register\("(\w+)"'
    return Vocabulary(
        directives=names(coraza, "seclang/directivesmap.gen.go", r'"(sec\w+)":'),
        variables=names(coraza, "variables/variablesmap.gen.go", r'"([A-Z_]+)":'),
        operators=names(coraza, "operators/*.go", registered),
        actions=names(coraza, "actions/*.go", registered),
        transformations=names(coraza, "transformations/*.go", registered),
        ctl_options=names(coraza, "actions/ctl.go", r'case "(\w{8,})":'),
        crs_files=sorted(path.name for path in crs.iterdir()),
        crs_rules=names(crs, "*.conf", r"^Sec(?:Rule|Action) .*(?:\n[ \t].*)*"),
        crs_ids=names(crs, "*.conf", r"\bid:(\d+)"),
        crs_tags=names(crs, "*.conf", r"tag:'([^']+)'"),
        crs_messages=names(crs, "*.conf", r"msg:'([^']+)'"),
    )
