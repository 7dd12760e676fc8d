#!/usr/bin/env python3
"""A control plane on loopback, without nodes. Run as a script, it stays up until interrupted.

etcd, kube-apiserver and kubectl come from $K8S_BIN, or else from $PATH.
"""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

START_SECONDS = 180
# Their verdict depends on what else is in the cluster, which no offline check can know.
STATEFUL_PLUGINS = "NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass"
# With a single error, kubectl does not name the file, so every batch gets two more.
DECOY = "{apiVersion: v1, kind: ConfigMap, metadata: {name: decoy}, decoy: 1}"
FILE_NAME = re.compile(r"/case-(\d+)\.yaml")


def program(name: str) -> str:
    return str(Path(os.environ["K8S_BIN"], name)) if "K8S_BIN" in os.environ else name


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Cluster:
    """Asks a running API server through kubectl."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.kubeconfig = folder, folder / "kubeconfig"

    def kubectl(self, *args: str, stdin: str = "", check: bool = True) -> "subprocess.CompletedProcess[str]":
        command = [program("kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder}/cache", *args]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)
        if check and done.returncode:
            raise RuntimeError(f"kubectl {' '.join(args)}: {done.stderr}")
        return done

    def refusals(self, verb: str, manifests: Sequence[str]) -> list[str]:
        """Why a dry run of `kubectl VERB` refuses each manifest; empty where it accepts."""
        with tempfile.TemporaryDirectory(dir=self.folder) as batch:
            alone = len(manifests) == 1
            for index, text in enumerate([*manifests] if alone else [*manifests, DECOY, DECOY]):
                Path(batch, f"case-{index}.yaml").write_bytes(text.encode())
            done = self.kubectl(verb, "--dry-run=server", "--validate=strict", "-f", batch, check=False)
        if alone:
            return [done.stderr.strip() if done.returncode else ""]
        reasons = [""] * (len(manifests) + 2)
        parts = FILE_NAME.split(done.stderr)
        for number, reason in zip(parts[1::2], parts[2::2], strict=True):
            reasons[int(number)] = reason.split("\n")[0].strip('": ') or "refused"
        # An error that names no file shows as a manifest that was neither refused nor applied.
        if len(done.stdout.splitlines()) < reasons.count(""):
            half = len(manifests) // 2
            return self.refusals(verb, manifests[:half]) + self.refusals(verb, manifests[half:])
        return reasons[:-2]


@contextmanager
def running(command: Sequence[str], log: Path) -> Iterator[None]:
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        yield
    finally:
        process.kill()
        process.wait()


def server_flags(folder: Path, port: int, etcd: str) -> list[str]:
    key = folder / "accounts.key"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    flags = {
        "etcd-servers": etcd,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": folder,
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-account-issuer": "https://kubernetes.default.svc",
        "token-auth-file": folder / "tokens.csv",
        "service-cluster-ip-range": "10.96.0.0/12,fd00::/108",
        "allow-privileged": "true",
        "disable-admission-plugins": STATEFUL_PLUGINS,
    }
    return [f"--{name}={value}" for name, value in flags.items()]


@contextmanager
def start() -> Iterator[Cluster]:
    """Runs etcd and an API server until the block ends."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster, token, port = Cluster(folder), secrets.token_hex(), free_port()
        client, peer = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        (folder / "tokens.csv").write_text(f"{token},oracle,oracle,system:masters\n")
        cluster.kubeconfig.write_text(
            "current-context: oracle\ncontexts: [{name: oracle, context: {cluster: oracle, user: oracle}}]\n"
            f"users: [{{name: oracle, user: {{token: '{token}'}}}}]\nclusters: [{{name: oracle, cluster: "
            f"{{server: 'https://127.0.0.1:{port}', certificate-authority: apiserver.crt}}}}]\n"
        )
        etcd = [program("etcd"), f"--data-dir={folder}/etcd", "--unsafe-no-fsync", f"--initial-cluster=default={peer}"]
        etcd += [f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
        etcd += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"]
        stack.enter_context(running(etcd, folder / "etcd.log"))
        log = folder / "server.log"
        stack.enter_context(running([program("kube-apiserver"), *server_flags(folder, port, client)], log))
        deadline = time.monotonic() + START_SECONDS
        while cluster.kubectl("get", "--raw=/readyz", check=False).returncode:
            if time.monotonic() > deadline:
                raise RuntimeError(f"the API server did not start: {log.read_text()[-2000:]}")
            time.sleep(2)
        yield cluster


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with start() as started:
        print(f"export KUBECONFIG={started.kubeconfig}", flush=True)
        signal.pause()
