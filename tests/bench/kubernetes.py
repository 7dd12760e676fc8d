"""`vetbox check` beside kubeconform and kubectl-validate, on the same manifests and with local schemas only."""

import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import wire

Json = dict[str, Any]

RIVALS = Path(__file__).resolve().parent / "rivals"
FOLDER = wire.ROOT / "target/bench/kubernetes"
TOOLS = wire.ROOT / "target/rivals"
VETBOX = os.path.abspath(wire.VETBOX)
MANY = 5000
# One manifest in this many has an unknown field, which every tool must find.
BROKEN_EVERY = 101
# The newest release whose schemas kubectl-validate carries. kubeconform gets the same ones.
RIVAL_RELEASE = "1.30"
GROUPS = ["api/v1", "apis/apps/v1", "apis/batch/v1", "apis/networking.k8s.io/v1"]
CORPUS = [text.strip() + "\n" for text in (RIVALS / "manifests.yaml").read_text().split("---")[1:]]
CRD = json.loads((RIVALS / "routes.json").read_text())


@dataclass
class Tool:
    command: list[str]
    # Matches once in the output for each broken manifest.
    finding: str


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float


def build_rivals() -> None:
    for name in ("kubeconform", "kubectl-validate"):
        if not (TOOLS / name).exists():
            subprocess.run(["go", "build", "-o", f"{TOOLS}/", "tool"], cwd=RIVALS / name, check=True)


def standalone(schema: Json, known: Json) -> Json:
    """A strict schema without references, as kubeconform wants it. Without descriptions, it loads faster."""
    if "allOf" in schema:
        return standalone(schema["allOf"][0], known)
    if "$ref" in schema:
        return standalone(known[schema["$ref"].rsplit("/", 1)[1]], known)
    result = {key: value for key, value in schema.items() if key != "description" and not key.startswith("x-")}
    for key in ("items", "additionalProperties"):
        if key in schema:
            result[key] = standalone(schema[key], known)
    if "properties" in schema:
        result["properties"] = {name: standalone(own, known) for name, own in schema["properties"].items()}
        result["additionalProperties"] = False
    return result


def write_schemas() -> None:
    download = ["go", "mod", "download", "-json", "sigs.k8s.io/kubectl-validate"]
    module = Path(json.loads(subprocess.check_output(download, cwd=RIVALS / "kubectl-validate"))["Dir"])
    route = CRD["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schemas = {"Route": standalone(route, {})}
    wanted = set(re.findall(r"^kind: (\w+)", "".join(CORPUS), re.MULTILINE))
    for group in GROUPS:
        document = module / "pkg/openapiclient/builtins" / RIVAL_RELEASE / f"{group}.json"
        known = json.loads(document.read_text())["components"]["schemas"]
        for name, schema in known.items():
            if (kind := name.rsplit(".", 1)[1]) in wanted:
                schemas[kind] = standalone(schema, known)
    write("schemas", {f"{kind.lower()}.json": json.dumps(schema) for kind, schema in schemas.items()})
    write("crds", {"routes.yaml": json.dumps(CRD, indent=2)})


def write(folder: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (FOLDER / folder / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / folder / name).write_text(text)


def write_manifests(count: int) -> None:
    files = {}
    for number in range(count):
        text = CORPUS[number % len(CORPUS)].replace("NAME", f"app-{number}")
        is_broken = (number + 1) % BROKEN_EVERY == 0
        files[f"team-{number // 100}/app-{number}.yaml"] = text + "misspelt: true\n" * is_broken
    write(str(count), files)


def run(tool: Tool, target: int | str, environment: dict[str, str]) -> Cost:
    """Checks the folder with that many manifests, or the file with that path."""
    count, target = (target, str(target)) if isinstance(target, int) else (1, target)
    with (FOLDER / "output").open("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen([*tool.command, target], cwd=FOLDER, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    expected = count // BROKEN_EVERY
    counts = {len(re.findall(pattern, text)) for pattern in (tool.finding, "misspelt.*")}
    if counts != {expected} or child.returncode != min(expected, 1):
        sys.exit(f"{tool.command[0]} should find {expected} faults in {target}:\n{text[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime)


def medians(jobs: list[tuple[Tool, int | str]], rounds: int, environment: dict[str, str]) -> list[Cost]:
    """The jobs take turns, so that a busy spell slows them all."""
    samples = zip(*([run(*job, environment) for job in jobs] for _ in range(rounds)), strict=True)
    return [
        Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.cpu_seconds for cost in costs))
        for costs in samples
    ]


def row(label: str, ours: Cost, other: Cost, target: str) -> str:
    times = " | ".join(f"{cost.seconds * 1000:,.1f} ms" for cost in (ours, other))
    ratios = f"{ours.seconds / other.seconds:.3f} | {ours.cpu_seconds / other.cpu_seconds:.3f}"
    return f"| {label} | {times} | {ratios} | at most {target} |"


def compare(closed: str) -> None:
    """kubectl-validate would ask a cluster, and then GitHub, for schemas. Both are pointed at a closed port."""
    cluster = f"clusters: [{{name: none, cluster: {{server: '{closed}'}}}}]"
    write(
        ".", {"kubeconfig": f"current-context: none\ncontexts: [{{name: none, context: {{cluster: none}}}}]\n{cluster}"}
    )
    environment = {key: value for key, value in os.environ.items() if key.startswith("VETBOX_")}
    environment |= {"HOME": str(FOLDER), "KUBECONFIG": "kubeconfig", "HTTPS_PROXY": closed, "HTTP_PROXY": closed}
    vetbox = Tool([VETBOX, "check", "--format=github", "--data=crds"], "::error")
    schemas = "-schema-location=schemas/{{ .ResourceKind }}.json"
    kubeconform = Tool([f"{TOOLS}/kubeconform", "-strict", schemas], "is invalid|failed validation")
    flags = [f"--version={RIVAL_RELEASE}", "--local-crds=crds"]
    kubectl_validate = Tool([f"{TOOLS}/kubectl-validate", *flags], "ERROR")

    run(vetbox, MANY // 10, environment)  # Compiles the plugin into the cache.
    tenth, many, rival = medians([(vetbox, MANY // 10), (vetbox, MANY), (kubeconform, MANY)], 5, environment)
    slow = run(kubectl_validate, MANY, environment)
    print("## Kubernetes manifests\n")
    print("| `vetbox check` of | vetbox | The other | Time ratio | CPU ratio | Target |")
    print("|---|--:|--:|--:|--:|---|")
    print(row(f"{MANY:,} manifests, against kubeconform", many, rival, "1"))
    print(row(f"{MANY:,} manifests, against kubectl-validate", many, slow, "0.2"))
    for number, kind in ((0, "Deployment"), (2, "ConfigMap")):
        path = f"{MANY}/team-0/app-{number}.yaml"
        one, rival = medians([(vetbox, path), (kubeconform, path)], 41, environment)
        print(row(f"One {kind}, against kubeconform", one, rival, "1"))
    print(row(f"{MANY:,} manifests, against its own {MANY // 10:,}", many, tenth, "11"))


def main() -> None:
    build_rivals()
    shutil.rmtree(FOLDER, ignore_errors=True)
    write_schemas()
    for count in (MANY // 10, MANY):
        write_manifests(count)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        compare(f"http://127.0.0.1:{reserved.getsockname()[1]}")


if __name__ == "__main__":
    main()
