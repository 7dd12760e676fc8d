"""Compares the haproxy-map plugin with `haproxy -c` on generated maps.

Run from the root, with HAProxy (built with PCRE2) on the PATH:

    PYTHONPATH=tests/support python3 tests/oracles/haproxy/maps.py [--seed N] [--cases N]

An error on a map that HAProxy loads fails the run. So does a miss, except that the plugin passes
patterns in rare PCRE2 syntax unread, so a small share of the refused patterns may be missed.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import wire

TYPES = [
    ("str", "str"),
    ("beg", "int"),
    ("end", "ip"),
    ("ip", "str"),
    ("int", "str"),
    ("reg", "str"),
    ("regm", "str"),
]
PATTERN_TYPES = {"reg", "regm"}
MAX_SHARE_OF_PATTERNS_MISSED = 0.15

WORDS = ["example.com", "/api", "é", "a#b", '"a', "0"]
ADDRESSES = ["192.0.2.1", "0.0.0.0", "192.0.2.255", "::", "2001:db8::1", "::ffff:192.0.2.1", "1:2:3:4:5:6:7:8"]
MASKS = ["", "", "/0", "/8", "/32", "/128", "/255.0.255.0"]
INTEGERS = ["0", "7", "404", "-5", "9223372036854775807", "-9223372036854775808"]
PATTERN_PARTS = r"""
    a z é / - . ^ $ | * + ? ( ) [ ] { } \ : (a) (a|bc) [a-z] [^/] [\w [a -] {2} {2,} {3,1} {,2} {70000}
    \d \b \. \y \x41 \x{41} \x{100} \pL \p{Lu} \1 \2 (?: (?i) (?= (?<= (?<!a (?<n>a) (?P<m> (?> [:alpha:] [[:digit:]]
"""
RARE_PATTERN_PARTS = r"\Q \E (?x) (?#a) (*UTF) \012 \g1 \cA (?1) (?|a) [[.a.]] [[:<:]]"
TYPOS = "0019:.-+/ xg#\t\r\0\x0b\u00a0"


@dataclass
class Case:
    match_type: str
    value_type: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.match_type}-{self.value_type}.map"


def with_typo(rng: random.Random, text: str) -> str:
    """One time in four, adds, drops or replaces a character."""
    if rng.random() > 0.25:
        return text
    at = rng.randint(0, len(text))
    return text[:at] + rng.choice(["", rng.choice(TYPOS), rng.choice(TYPOS)]) + text[at + rng.randint(0, 1) :]


def key(rng: random.Random, match_type: str) -> str:
    if match_type == "ip":
        return rng.choice(ADDRESSES) + rng.choice(MASKS)
    if match_type == "int":
        return rng.choice(["{}", "{}", "{}:{}", "{}-{}", ":{}", "{}:"]).format(*rng.choices(INTEGERS, k=2))
    if match_type in PATTERN_TYPES:
        parts = (PATTERN_PARTS + (RARE_PATTERN_PARTS if rng.random() < 0.2 else "")).split()
        return "".join(rng.choices(parts, k=rng.randint(1, 5)))
    return rng.choice(WORDS)


def random_case(rng: random.Random) -> Case:
    match_type, value_type = rng.choice(TYPES)
    values = {"str": WORDS, "int": INTEGERS, "ip": ADDRESSES}[value_type]
    entry = with_typo(rng, key(rng, match_type)) + rng.choice(" \t") + with_typo(rng, rng.choice(values))
    before = rng.choice(["", "", "", " ", "# c\n", "\r\n"] * 4 + ["\ufeff", " # c\n"])
    return Case(match_type, value_type, before + entry + rng.choice(["\n", "\n", "\r\n", " \n", ""]))


def cases(seed: int, count: int) -> Iterator[Case]:
    for length in (16382, 16383, 16384):
        yield Case("int", "str", "1 ".ljust(length, "x") + "\n")
    for match_type, value_type in TYPES:
        yield Case(match_type, value_type, "1\n1\n")
    rng = random.Random(seed)
    for _ in range(count):
        yield random_case(rng)


def haproxy_refuses(case: Case, folder: Path) -> int | None:
    """The line at which HAProxy refuses the map. With `-c` it opens no socket."""
    (folder / "case.map").write_bytes(case.text.encode())
    converter = f"map_{case.match_type}" + ("" if case.value_type == "str" else f"_{case.value_type}")
    (folder / "haproxy.cfg").write_text(
        f"frontend f\n mode http\n bind unix@unused.sock\n http-request set-var(txn.v) path,{converter}(case.map)\n"
    )
    result = subprocess.run(
        ["haproxy", "-c", "-f", "haproxy.cfg"], cwd=folder, capture_output=True, timeout=60, check=False
    )
    if result.returncode == 0:
        return None
    found = re.search(rb"at line (\d+) of file 'case.map'", result.stderr)
    if not found:
        raise RuntimeError(f"HAProxy failed for another reason: {result.stderr!r}")
    return int(found[1])


def vetbox_refuses(case: Case, client: wire.Client) -> int | None:
    """The line of the plugin's first error."""
    errors = client.ask(wire.request({case.name: case.text})).get("errors") or []
    if any("[haproxy-map/" not in error["message"] for error in errors):
        raise RuntimeError(f"the plugin failed on {case}: {errors}")
    return min((error["line"] for error in errors), default=None)


def write_settings(folder: Path) -> None:
    tables = [
        f'[[settings.maps]]\nfiles = ["{Case(match, value, "").name}"]\nmatch_type = "{match}"\nvalue_type = "{value}"\n'
        for match, value in TYPES
    ]
    (folder / "haproxy-map.toml").write_text("\n".join(tables))


def compare(all_cases: list[Case], client: wire.Client, folder: Path) -> bool:
    refused = refused_patterns = missed_patterns = disagreements = 0
    for case in all_cases:
        theirs, ours = haproxy_refuses(case, folder), vetbox_refuses(case, client)
        refused += theirs is not None
        if theirs and case.match_type in PATTERN_TYPES:
            refused_patterns += 1
            if ours is None or ours > theirs:
                missed_patterns += 1
                continue
        # HAProxy counts each buffer of an overlong line as a line.
        if theirs != ours and not (theirs and ours and len(case.text) > 16384):
            disagreements += 1
            print(f"{case.name} {case.text[:80]!r}: HAProxy refuses line {theirs}, vetbox line {ours}")
    print(
        f"{len(all_cases)} maps, {refused} refused by HAProxy: {disagreements} disagreements, "
        f"{missed_patterns} of {refused_patterns} refused patterns missed"
    )
    return disagreements == 0 and missed_patterns <= MAX_SHARE_OF_PATTERNS_MISSED * refused_patterns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=700)
    options = parser.parse_args()
    if not shutil.which("haproxy"):
        sys.exit("haproxy is not on the PATH; on Debian, run: apt-get install haproxy")
    with tempfile.TemporaryDirectory() as plugins, tempfile.TemporaryDirectory() as scratch:
        write_settings(Path(plugins))
        # The flag replaces the variable, so carry over a build of the plugin that the variable names.
        if built := os.environ.get("VETBOX_PLUGINS"):
            for component in Path(built).glob("haproxy-map.wasm"):
                shutil.copy(component, plugins)
        with wire.serve("--plugins", plugins) as client:
            agreed = compare(list(cases(options.seed, options.cases)), client, Path(scratch))
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
