"""Builds the Dockerfile with buildah around $VETBOX, and runs it as the Helm values say.

It needs root, buildah, PyYAML and Rust, but no image registry:
the base image is made of this machine's glibc.
Run it from the repository's root: PYTHONPATH=tests/support python3 tests/image/run.py
"""

import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wire
import yaml

EXAMPLES = wire.ROOT / "examples"
VALUES: dict[str, Any] = yaml.safe_load((EXAMPLES / "haptic/instead.yaml").read_text())["controller"]
(SIDECAR,) = VALUES["initContainers"]
(ENTRY,) = VALUES["validators"]["entries"]
USER = 65532
# All that the Dockerfile may expect of its runtime image.
ALLOWED_LIBRARIES = re.compile(r"(ld-linux.*|libc|libm|libgcc_s)\.so\.\d+")


class Buildah:
    """A private image store, driven without a daemon or a container runtime."""

    def __init__(self, folder: Path) -> None:
        self.command = ["buildah", f"--root={folder}/root", f"--runroot={folder}/run", "--storage-driver=vfs"]

    def __call__(self, *arguments: str) -> str:
        done = subprocess.run([*self.command, *arguments], check=False, capture_output=True, text=True)
        assert done.returncode == 0, f"buildah {' '.join(arguments)}:\n{done.stdout}{done.stderr}"
        return done.stdout.strip()

    def build(self, tag: str, dockerfile: Path, context: Path, *flags: str) -> None:
        self(
            "build", "--isolation=chroot", "--pull-never", f"--tag={tag}", f"--file={dockerfile}", *flags, str(context)
        )


def make_base_image(buildah: Buildah) -> None:
    """An image with the binary's libraries, and no shell, users or home."""
    container = buildah("from", "scratch")
    for library in re.findall(r"/\S+", subprocess.check_output(["ldd", wire.VETBOX], text=True)):
        assert ALLOWED_LIBRARIES.fullmatch(Path(library).name), f"the binary needs {library}"
        buildah("copy", container, str(Path(library).resolve()), library)
    buildah("commit", "--rm", container, "base")


@contextmanager
def run_sidecar(buildah: Buildah, image: str, folder: Path, *flags: str) -> Iterator[wire.Client]:
    """Starts the sidecar of the Helm values, as the image's own user, and probes it."""
    volumes, socket_path = [], Path(ENTRY["socketPath"])
    for mount in SIDECAR["volumeMounts"]:
        volume = folder / image / mount["name"]
        volume.mkdir(parents=True)
        volume.chmod(0o755 if mount.get("readOnly") else 0o777)
        volumes.append(f"--volume={volume}:{mount['mountPath']}")
        if Path(mount["mountPath"]) == socket_path.parent:
            assert mount in VALUES["extraVolumeMounts"], "the controller does not mount the socket"
            path = volume / socket_path.name
    entrypoint = json.loads(buildah("inspect", "--type=image", image))["OCIv1"]["config"]["Entrypoint"]
    run = ["run", "--isolation=chroot", *volumes, buildah("from", "--pull-never", image), "--"]
    log = folder / image / "log"
    with log.open("w") as output:
        command = [*buildah.command, *run, *entrypoint, *SIDECAR["args"], *flags]
        container = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        client = wire._connect(container, path, log)
        client.pid, uid, gid = struct.unpack("3i", client.socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        try:
            assert (uid, gid) == (USER, USER), f"the server runs as {uid}:{gid}"
            buildah(*run, *SIDECAR["startupProbe"]["exec"]["command"])
            yield client
        finally:
            os.kill(client.pid, signal.SIGTERM)
        assert container.wait(30) == 0 and not path.exists(), f"no clean exit: {log.read_text()}"
    finally:
        container.terminate()
        container.wait()


def precompiled_plugins(client: wire.Client) -> set[str]:
    """The precompiled files that the server has mapped."""
    return set(re.findall(r"/usr/local/lib/vetbox/(\S+)", Path(f"/proc/{client.pid}/maps").read_text()))


def check_verdicts(client: wire.Client) -> None:
    def ask(example: str) -> dict[str, Any]:
        return client.ask(wire.request({ENTRY["files"][0]: (EXAMPLES / example / "spoa-hub-config.toml").read_text()}))

    valid, broken = ask("valid"), ask("broken")
    assert valid["result"] == "valid", valid
    assert ["did you mean 'SecRequestBodyAccess'" in error["message"] for error in broken["errors"]] == [True], broken


def check_nothing_is_writable(client: wire.Client) -> None:
    root = Path(f"/proc/{client.pid}/root")
    for path in [root, *root.glob("usr/**/*")]:
        status = path.stat()
        assert status.st_uid == 0 and not status.st_mode & 0o022, f"the server can write {path}"


def build_third_party_plugin(folder: Path) -> Path:
    """The starter plugin, which refuses a repeated key, made to claim map files."""
    subprocess.run([wire.VETBOX, "plugin", "new", "maps"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    manifest = folder / "maps/plugin.toml"
    manifest.write_text(re.sub(r"(?m)^files = .*", 'files = ["*.map"]', manifest.read_text()))
    environment = os.environ | {"CARGO_TARGET_DIR": str(wire.ROOT / "target/image-plugin")}
    subprocess.run([wire.VETBOX, "plugin", "build"], cwd=manifest.parent, env=environment, check=True)
    return manifest.parent


def main() -> None:
    if os.geteuid() != 0 or not shutil.which("buildah"):
        sys.exit("this test needs root and buildah")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        buildah, prebuilt = Buildah(folder), folder / "prebuilt"
        prebuilt.mkdir()
        shutil.copy(wire.VETBOX, prebuilt / "vetbox")
        make_base_image(buildah)
        flags = ["--build-arg=BUILD_IMAGE=base", "--build-arg=RUNTIME_IMAGE=base", f"--build-context=binary={prebuilt}"]
        buildah.build("vetbox", wire.ROOT / "Dockerfile", wire.ROOT, *flags)
        with run_sidecar(buildah, "vetbox", folder) as client:
            check_verdicts(client)
            check_nothing_is_writable(client)
            bundled = precompiled_plugins(client)
            assert bundled, "the server did not use the precompiled plugins"

        buildah.build("extended", EXAMPLES / "haptic/plugin.Dockerfile", build_third_party_plugin(folder))
        with run_sidecar(buildah, "extended", folder, "--plugins=/opt/vetbox/plugins") as client:
            check_verdicts(client)
            reply = client.ask(wire.request({"host.map": "A=1\nA=2\n"}))
            assert any("[maps/" in error["message"] for error in reply["errors"]), reply
            assert len(precompiled_plugins(client) - bundled) == 1, "the added plugin was not precompiled"
    print(f"the image serves as uid {USER} from precompiled plugins, a third party's too")


if __name__ == "__main__":
    main()
