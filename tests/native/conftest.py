import json
import platform
import shutil
import struct
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from lpaikit import backends, cli, native

MACHINES = {"x86_64": 62, "aarch64": 183, "hexagon": 164}


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in ("QNN_SDK_ROOT", "ADSP_LIBRARY_PATH", "DSP_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def extra():
    if not find_spec("onnxruntime_qnn"):
        pytest.skip("needs the real QNN libraries of the qnn extra: make test EXTRAS=qnn")


@pytest.fixture(scope="session")
def binary(extra, tmp_path_factory):
    return native.compile_example(tmp_path_factory.mktemp("binary") / "kws.bin")


@pytest.fixture
def build(tmp_path):
    """Compile stand_in.c with some macros, or another source."""
    if not shutil.which("cc") or (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("needs a C compiler (cc) on x86-64 Linux, to build stand-in libraries")

    def compile_library(name="libQnnLpai.so", *flags, source=None, **macros):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        source = source or Path(__file__).with_name("stand_in.c").read_text("utf-8")
        defines = [f"-D{macro}={value}" for macro, value in macros.items()]
        command = ["cc", "-shared", "-fPIC", *defines, "-o", path, "-xc", "-", *flags]
        subprocess.run(command, input=source, encoding="utf-8", check=True)
        return path

    return compile_library


@pytest.fixture
def elf(tmp_path):
    """Write the ELF header of a library for some processor. The tag tells copies apart."""

    def write(name, architecture, tag=b""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        wide = architecture != "hexagon"
        identity = b"\x7fELF" + bytes([1 + wide, 1, 1]).ljust(12, b"\0")
        header = identity + struct.pack("<HHI", 3, MACHINES[architecture], 1)
        path.write_bytes(header.ljust(64, b"\0") + tag)
        return path

    return write


@pytest.fixture
def sdk(tmp_path, build, elf, monkeypatch):
    """A complete stand-in SDK, with the variables set."""
    for mode in ("x86", "fastrpc", "direct"):
        for file in backends.lpai_files(mode):
            elf(f"sdk/{file.folder}/{file.name}", file.architecture)
    backend = build("sdk/lib/x86_64-linux-clang/libQnnLpai.so")
    monkeypatch.setenv("QNN_SDK_ROOT", str(tmp_path / "sdk"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(backend.parent), prepend=":")
    return tmp_path / "sdk"


@pytest.fixture
def command(capfd):
    """Run lpaikit with --json. Anything that a library leaks to the terminal breaks the parse."""

    def run(*words):
        status = cli.main([*map(str, words), "--json"])
        out, err = capfd.readouterr()
        assert err == ""
        report = json.loads(out)
        ids = [finding["id"] for finding in report.get("findings", ())]
        return report | {"status": status, "ids": ids}

    return run
