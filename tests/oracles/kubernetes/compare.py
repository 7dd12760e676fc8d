#!/usr/bin/env python3
"""Compares the verdicts of vetbox with those of a real API server, on seeded mutants of seeds/*.yaml.

Exits 1 on any false refusal, or if fewer than 98% agree. The server's verdicts are kept under
target/oracles/kubernetes, so a second run with the same seed starts no server.
"""

import argparse
import hashlib
import json
import re
import secrets
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import cluster
import wire
import yaml
from mutate import Json, Mutator, to_yaml

HERE = Path(__file__).resolve().parent
DEFINITIONS = (HERE / "definitions.yaml").read_text()
SEEDS: list[Json] = [
    seed for path in sorted(HERE.glob("seeds/*.yaml")) for seed in yaml.safe_load_all(path.read_text())
]
CACHE = wire.ROOT / "target/oracles/kubernetes" / hashlib.sha256(DEFINITIONS.encode()).hexdigest()[:12]
# The policy in definitions.yaml refuses this, once it is active.
CANARY = "{apiVersion: v1, kind: ConfigMap, metadata: {name: canary, labels: {policy: strict}}}"
BATCH = 100
UPDATE_SHARE = 0.15
TARGET = 0.98
NOT_A_VERDICT = re.compile(r"validator \S+ failed: |validation timed out ")


@dataclass(frozen=True)
class Case:
    kind: str
    text: str
    stored: str = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.text}\0{self.stored}".encode()).hexdigest()


class Oracle:
    """The server's answers, from disk where possible."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        CACHE.mkdir(parents=True, exist_ok=True)

    @cached_property
    def server(self) -> cluster.Cluster:
        server = self.stack.enter_context(cluster.start())
        server.kubectl("create", "-f", "-", stdin=DEFINITIONS)
        server.kubectl("wait", "--for=condition=Established", "crd", "--all")
        for _ in range(60):
            if server.refusals("create", [CANARY])[0]:
                return server
            time.sleep(1)
        raise RuntimeError("the admission policy did not become active")

    def schemas(self) -> Json:
        path = CACHE / "openapi.json"
        if not path.exists():
            path.write_text(self.server.kubectl("get", "--raw=/openapi/v2").stdout)
        definitions: Json = json.loads(path.read_text())["definitions"]
        return definitions

    def refusals(self, cases: Sequence[Case]) -> list[str]:
        path = CACHE / "verdicts.json"
        known: dict[str, str] = json.loads(path.read_text()) if path.exists() else {}
        # Creating comes first, as storing the seeds takes their names.
        for verb in ("create", "replace"):
            new = [case for case in cases if case.key not in known and bool(case.stored) == (verb == "replace")]
            if new and verb == "replace":
                self.server.kubectl("create", "-f", "-", stdin="---\n".join(map(to_yaml, SEEDS)))
            for start in range(0, len(new), BATCH):
                batch = new[start : start + BATCH]
                reasons = self.server.refusals(verb, [case.text for case in batch])
                known |= {case.key: reason for case, reason in zip(batch, reasons, strict=True)}
                path.write_text(json.dumps(known))
        return [known[case.key] for case in cases]


def mutants(mutator: Mutator, count: int) -> list[Case]:
    rng, cases = mutator.rng, dict[Case, None]()
    # A long seed has more to go wrong, but must not crowd out the short ones.
    weights = [len(to_yaml(seed)) ** 0.75 for seed in SEEDS]
    while len(cases) < count:
        (seed,) = rng.choices(SEEDS, weights)
        # `kubectl replace` refuses even an unchanged Job whose selector the server made.
        update = rng.random() < UPDATE_SHARE and (seed["kind"] != "Job" or "selector" in seed["spec"])
        text = mutator.mutant(seed, keep_identity=update)
        if text != to_yaml(seed):
            cases[Case(seed["kind"], text, to_yaml(seed) if update else "")] = None
    return list(cases)


def our_refusal(client: wire.Client, case: Case) -> str:
    data = {"definitions.yaml": DEFINITIONS} | ({"stored/old.yaml": case.stored} if case.stored else {})
    errors = [error["message"] for error in client.ask(wire.request({"case.yaml": case.text}, data))["errors"]]
    if any(map(NOT_A_VERDICT.match, errors)):
        raise RuntimeError(f"{errors} on:\n{case.text}")
    return "; ".join(errors)


def report(cases: Sequence[Case], theirs: Sequence[str], ours: Sequence[str]) -> bool:
    false_refusals, misses = 0, Counter[str]()
    for case, server, vetbox in sorted(zip(cases, theirs, ours, strict=True), key=lambda row: row[0].kind):
        if bool(server) != bool(vetbox):
            false_refusals += bool(vetbox)
            misses[case.kind] += bool(server)
            (CACHE / f"{case.key[:8]}.yaml").write_bytes(case.text.encode())
            reason = " ".join((server or vetbox).split())[:240]
            print(f"{'FALSE REFUSAL' if vetbox else 'miss'} {case.key[:8]}{' (update)' * bool(case.stored)}: {reason}")
    agreed = len(cases) - false_refusals - misses.total()
    print(f"{agreed} of {len(cases)} agree ({agreed / len(cases):.1%}); the server refuses {sum(map(bool, theirs))}")
    print(f"false refusals: {false_refusals}")
    print(f"misses: {', '.join(f'{kind} {count}' for kind, count in (+misses).most_common()) or 0}")
    print(f"the manifests that disagree are in {CACHE}")
    return not false_refusals and agreed >= TARGET * len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--count", type=int, default=2000)
    options = parser.parse_args()
    print(f"seed {options.seed}", flush=True)
    with ExitStack() as stack:
        oracle = Oracle(stack)
        cases = mutants(Mutator(Random(options.seed), oracle.schemas()), options.count)
        seeds = [Case(seed["kind"], to_yaml(seed)) for seed in SEEDS]
        theirs = oracle.refusals(seeds + cases)
    if broken := [reason for reason in theirs[: len(seeds)] if reason]:
        sys.exit(f"the server refuses seeds: {broken}")
    with wire.serve() as client:
        ours = [our_refusal(client, case) for case in cases]
    return 0 if report(cases, theirs[len(seeds) :], ours) else 1


if __name__ == "__main__":
    sys.exit(main())
