"""Wraps each host in a folder as a wheel and as an npm package: packages.py DIR

Each package carries its host byte for byte as the command itself, so its code signature holds and
nothing is fetched or run at install time.
"""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wheel.wheelfile import WheelFile

ROOT = Path(__file__).resolve().parent.parent
NAME = "executa-wasm"
SUMMARY = "Runs Anna Executas as sandboxed WASI modules"
PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
LICENCES = ("LICENSE-APACHE", "LICENSE-MIT")


class Target(NamedTuple):
    """A platform as Python's and Node's installers name it. build.sh sets the oldest systems."""

    wheel_tags: tuple[str, ...]
    os: str
    cpu: str


TARGETS = {
    "linux-x86_64": Target(("manylinux2014_x86_64", "manylinux_2_17_x86_64"), "linux", "x64"),
    "linux-aarch64": Target(("manylinux2014_aarch64", "manylinux_2_17_aarch64"), "linux", "arm64"),
    "darwin-arm64": Target(("macosx_11_0_arm64",), "darwin", "arm64"),
    "darwin-x86_64": Target(("macosx_11_0_x86_64",), "darwin", "x64"),
    "windows-x86_64.exe": Target(("win_amd64",), "win32", "x64"),
}


def lay_out(folder: Path, host: Path, command: str, licences: str) -> None:
    for subfolder in (Path(command).parent, licences):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(host, folder / command)
    (folder / command).chmod(0o755)
    for licence in LICENCES:
        shutil.copyfile(ROOT / licence, folder / licences / licence)


def write_wheel(folder: Path, host: Path, target: Target) -> Path:
    # Python spells 1.0.0-rc.1 with no hyphen, which also separates the parts of a wheel's name.
    version = PACKAGE["version"].replace("-", "")
    stem = f"{NAME.replace('-', '_')}-{version}"
    info = f"{stem}.dist-info"
    lay_out(folder, host, f"{stem}.data/scripts/{NAME}{host.suffix}", f"{info}/licenses")
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {version}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {PACKAGE['license']}",
        *(f"License-File: {licence}" for licence in LICENCES),
    ]
    layout = [
        "Wheel-Version: 1.0",
        f"Generator: {NAME}",
        "Root-Is-Purelib: false",
        *(f"Tag: py3-none-{tag}" for tag in target.wheel_tags),
    ]
    for name, lines in (("METADATA", metadata), ("WHEEL", layout)):
        (folder / info / name).write_text("\n".join(lines) + "\n")
    path = host.with_name(f"{stem}-py3-none-{'.'.join(target.wheel_tags)}.whl")
    with WheelFile(path, "w") as wheel:
        wheel.write_files(str(folder))
    return path


def write_npm_package(folder: Path, host: Path, target: Target) -> Path:
    command = f"bin/{NAME}{host.suffix}"
    lay_out(folder, host, command, ".")
    manifest = {
        "name": f"{NAME}-{target.os}-{target.cpu}",
        "version": PACKAGE["version"],
        "description": SUMMARY,
        "license": PACKAGE["license"],
        "bin": {NAME: command},
        "os": [target.os],
        "cpu": [target.cpu],
        **({"libc": ["glibc"]} if target.os == "linux" else {}),
    }
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    pack = ["npm", "pack", "--silent", "--pack-destination", str(host.parent.resolve())]
    return host.with_name(subprocess.check_output(pack, cwd=folder, text=True).strip())


def main(dist: Path) -> None:
    hosts = {dist / f"{NAME}-{platform}": target for platform, target in TARGETS.items()}
    hosts = {host: target for host, target in hosts.items() if host.exists()}
    if not hosts:
        sys.exit(f"{dist} has no host; build one with release/build.sh")
    for host, target in hosts.items():
        for write in (write_wheel, write_npm_package):
            with TemporaryDirectory() as folder:
                print(write(Path(folder), host, target))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
