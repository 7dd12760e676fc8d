"""The spoa-hub plugin over the socket, against native Coraza on the same blocks of directives."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import wire

ORACLE_SOURCE = wire.ROOT / "tests/oracles/coraza"
CONFIG_PATH = "general/spoa-hub-config.toml"
HEAD = """plugin_dir = "/etc/haproxy-spoa-hub/plugins"
[[listeners]]
type = "unix"
address = "/run/spoa/hub.sock"
[[plugins]]
name = "coraza"
library = "libcoraza_plugin.so"
messages = ["check-request"]
[plugins.params]
default_waf = false
"""
EMBEDDED = "Include @crs-setup.conf.example\nInclude @owasp_crs/*.conf"
STAGED = "Include /etc/haproxy/general/crs-setup.conf.example\nInclude /etc/haproxy/general/crs-*.conf"

request_numbers: Iterator[int] = itertools.count()


def blocks(count: int, rule_set: str) -> list[str]:
    """Directives as HAPTIC joins them: the rule set, and then a snippet that no other block has."""
    return [
        f"""Include @coraza.conf-recommended
SecRxPreFilter On
{rule_set}
SecRuleEngine On

# nginx-ingress modsecurity-snippet from team-{n}/site
SecRuleRemoveById 942100
SecRule REQUEST_URI "@rx ^/internal/{n}/[a-z]+$" "id:{10000 + n},phase:1,deny,status:403,log,msg:'Closed path {n}'"
"""
        for n in range(count)
    ]


def staged_rule_set() -> dict[str, str]:
    """The CRS of the oracle's Go module, under the names that HAPTIC gives a fetched rule set."""
    command = ["go", "list", "-m", "-f", "{{.Dir}}", "github.com/corazawaf/coraza-coreruleset/v4"]
    rules = Path(subprocess.check_output(command, cwd=ORACLE_SOURCE, text=True).strip(), "rules")
    files = {"general/crs-setup.conf.example": (rules / "@crs-setup.conf.example").read_text()}
    for pattern, prefix in (("*.conf", "crs-"), ("*.data", "")):
        files |= {f"general/{prefix}{path.name}": path.read_text() for path in rules.glob(f"@owasp_crs/{pattern}")}
    return files


def best_of(runs: int, measure: Callable[[], float]) -> float:
    return min(measure() for _ in range(runs))


def time_vetbox(client: wire.Client, directives: list[str], data: dict[str, str]) -> float:
    applications = "".join(
        f'[plugins.params.applications."team-{n}/site"]\ndirectives = """\n{block}"""\n'
        for n, block in enumerate(directives)
    )
    # A comment of its own keeps each request out of the verdict cache.
    frame = wire.request({CONFIG_PATH: f"# {next(request_numbers)}\n{HEAD}{applications}"}, data)
    start = time.perf_counter()
    reply = client.ask(frame)
    elapsed = time.perf_counter() - start
    if reply["result"] != "valid":
        raise RuntimeError(f"vetbox did not accept {len(directives)} applications: {str(reply)[:500]}")
    return elapsed


def time_coraza(oracle: str, directives: list[str], data: dict[str, str]) -> float:
    """The time for the blocks in a started process, which shares compiled patterns among them."""
    lines = [json.dumps({"directives": block, "files": data}) + "\n" for block in ["", *directives]]
    with subprocess.Popen([oracle], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(line: str) -> None:
            assert process.stdin and process.stdout
            process.stdin.write(line)
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
            if reply["verdict"] != "accept":
                raise RuntimeError(f"Coraza did not accept a block: {reply}")

        ask(lines[0])
        start = time.perf_counter()
        for line in lines[1:]:
            ask(line)
        return time.perf_counter() - start


def compare(client: wire.Client, oracle: str, directives: list[str], data: dict[str, str]) -> str:
    ours = best_of(20, lambda: time_vetbox(client, directives, data))
    theirs = best_of(3, lambda: time_coraza(oracle, directives, data))
    return f"{ours * 1000:.1f} ms | Coraza: {theirs * 1000:.0f} ms | {theirs / ours:.1f}× faster"


def growth(client: wire.Client) -> str:
    """A valid reply under the default flags shows that the fuel and the memory were enough."""
    few, many = blocks(512, EMBEDDED), blocks(4096, EMBEDDED)
    small = best_of(10, lambda: time_vetbox(client, few, {}))
    large = best_of(10, lambda: time_vetbox(client, many, {}))
    each = (large / len(many)) / (small / len(few))
    return f"{large * 1000:.0f} ms | 512 applications: {small * 1000:.1f} ms | {each:.2f}× the time for each"


def main() -> None:
    oracle = subprocess.check_output([ORACLE_SOURCE / "build.sh"], text=True).strip()
    # The connection lies idle while Coraza works, which can take minutes on a busy machine.
    with wire.serve("--idle-timeout-ms", "3600000") as client:
        embedded = compare(client, oracle, blocks(100, EMBEDDED), {})
        staged = compare(client, oracle, blocks(1, STAGED), staged_rule_set())
        largest = growth(client)
    print("## The hub config against native Coraza\n")
    print("Best of several runs, over the socket, with the verdict cache missed.\n")
    print("| Request | vetbox | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    print(f"| 100 applications, each with the embedded CRS and a snippet | {embedded} | 100× |")
    print(f"| One application, with CRS sent as data files | {staged} | 5× |")
    print(f"| 4,096 applications, within the default limits | {largest} | about 1× |")


if __name__ == "__main__":
    main()
