"""Size, compile time and cost per call of the same validator in each language: the scaffold of `plugin new`."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import wire

FOLDER = wire.ROOT / "target/bench/languages"
VETBOX = os.path.abspath(wire.VETBOX)
LANGUAGES = ["Rust", "Go", "Python"]
CALLS = 200
TINY = "PORT=8080\n"
TYPICAL = "".join(f"SETTING_{number:03}=a-typical-value-for-it\n" for number in range(117))


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(*arguments: str | Path) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen([VETBOX, *arguments], cwd=FOLDER, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"vetbox {arguments} failed")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def prepare() -> None:
    """The toolchains' caches outlive a run, so only the first one compiles dependencies."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(FOLDER / "precompiled", ignore_errors=True)
    os.environ["CARGO_TARGET_DIR"] = str(FOLDER / "cargo")
    os.environ["CARGO_TERM_QUIET"] = "true"
    os.environ.pop("VETBOX_PLUGINS", None)
    tools = FOLDER / "venv/bin"
    os.environ["PATH"] += f"{os.pathsep}{tools}"
    if not shutil.which("componentize-py"):
        subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
        subprocess.run([tools / "pip", "install", "--quiet", "componentize-py==0.25.1"], check=True)


def median_call_ms(client: wire.Client, text: str) -> float:
    samples = []
    for number in range(CALLS):
        # Each request differs, so that none is answered from the cache.
        frame = wire.request({"app.env": f"# {number}\n{text}"})
        start = time.perf_counter()
        reply = client.ask(frame)
        samples.append(time.perf_counter() - start)
        assert reply["result"] == "valid", reply
    return 1000 * statistics.median(samples)


def fuel(project: Path, precompiled: Path) -> int:
    """Of one call on the typical file."""
    shutil.rmtree(project / "cases")
    (project / "cases").mkdir()
    (project / "cases/app.env").write_text(TYPICAL)
    command: list[str | Path] = [VETBOX, "plugin", "test", project, "--bless", "--precompiled", precompiled]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return int(re.findall(r"most fuel: +([\d,]+)", output)[0].replace(",", ""))


def main() -> None:
    prepare()
    print("## Plugin languages\n")
    print("The scaffold of `vetbox plugin new`. Calls are uncached round trips over the socket, as medians.\n")
    print("| Language | Size | Compile time | Compile memory | Call, 1 line | Call, 4 KB | Against Rust | Fuel, 4 KB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    baseline = 0.0
    for language in LANGUAGES:
        name, precompiled = f"{language.lower()}-keys", FOLDER / "precompiled"
        project = FOLDER / name
        shutil.rmtree(project, ignore_errors=True)
        measure("plugin", "new", name, "--lang", language.lower())
        measure("plugin", "build", project)
        plugin = project / f"{name}.wasm"
        compiled = measure("plugin", "precompile", plugin, "--out", precompiled)
        plugins = project / ".deployed"
        plugins.mkdir()
        shutil.copy(plugin, plugins)
        with wire.serve("--no-bundled", "--plugins", str(plugins), "--precompiled", str(precompiled)) as client:
            tiny, typical = median_call_ms(client, TINY), median_call_ms(client, TYPICAL)
        baseline = baseline or typical
        print(
            f"| {language} | {plugin.stat().st_size / 2**20:.2f} MiB | {compiled.cpu_seconds:.1f} CPU-s "
            f"| {compiled.peak_mib:.0f} MiB | {tiny:.2f} ms | {typical:.2f} ms | {typical / baseline:.1f}× "
            f"| {fuel(project, precompiled):,} |"
        )


if __name__ == "__main__":
    main()
