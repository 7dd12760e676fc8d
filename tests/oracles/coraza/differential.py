"""Compares vetbox's verdicts with Coraza's on generated directives. Exits 1 on any disagreement.

By default the blocks go to a real server, inside a hub config, so that a trap counts as a disagreement.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import vocabulary
import wire
from generate import Generator

Block = dict[str, Any]
Judge = Callable[[Block], dict[str, str]]

HUB_CONFIG = """plugin_dir = "/plugins"
listeners = [{ type = "unix", address = "/run/hub.sock" }]
[[plugins]]
name = "coraza"
library = "libcoraza_plugin.so"
messages = ["check-request"]
[plugins.params]
directives = """
MOST_SHOWN = 20


@contextmanager
def program(path: str) -> Iterator[Judge]:
    """A program that speaks the oracle's JSON lines."""
    with subprocess.Popen([path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def judge(block: Block) -> dict[str, str]:
            assert process.stdin and process.stdout
            print(json.dumps(block), file=process.stdin, flush=True)
            answer: dict[str, str] = json.loads(
                process.stdout.readline() or sys.exit(f"{path} died on {json.dumps(block)}")
            )
            return answer

        yield judge


@contextmanager
def server() -> Iterator[Judge]:
    with wire.serve() as client:

        def judge(block: Block) -> dict[str, str]:
            # A JSON string is a TOML string, as long as it has no surrogates and no bare DEL.
            config = HUB_CONFIG + json.dumps(block["directives"], ensure_ascii=False).replace("\x7f", "\\u007f")
            reply = client.ask(wire.request({"general/spoa-hub-config.toml": config}, block["files"]))
            errors = [error["message"] for error in reply["errors"]]
            is_verdict = all(re.search(r"\[seclang/[a-z-]+\]$", error) for error in errors)
            return {
                "verdict": "failure" if not is_verdict else "reject" if errors else "accept",
                "error": "\n".join(errors),
            }

        yield judge


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3000, help="how many inputs to generate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--native", metavar="PROGRAM", help="ask the checker's example 'judge' instead of a server")
    options = parser.parse_args()

    oracle_path = subprocess.check_output([vocabulary.HERE / "build.sh"], text=True).strip()
    words, valid, disagreements = vocabulary.load(), 0, 0
    with program(oracle_path) as oracle, program(options.native) if options.native else server() as vetbox:
        for number in range(options.count):
            block = Generator(words, f"{options.seed}/{number}").block()
            expected, found = oracle(block), vetbox(block)
            valid += expected["verdict"] == "accept"
            if found["verdict"] != expected["verdict"]:
                disagreements += 1
                if disagreements <= MOST_SHOWN:
                    print(f"input {number}: {json.dumps(block)}\n  Coraza: {expected}\n  vetbox: {found}", flush=True)
    print(f"{options.count} inputs, {valid} valid, {disagreements} disagreements")
    is_balanced = options.count / 3 <= valid <= options.count * 2 / 3
    if not is_balanced:
        print("between a third and two thirds should be valid")
    return 0 if is_balanced and not disagreements else 1


if __name__ == "__main__":
    sys.exit(main())
