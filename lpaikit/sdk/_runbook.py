"""The steps from a converted model to a first run on an Android device."""

import json

from lpaikit import backends
from lpaikit._arguments import one_of
from lpaikit.sdk._commands import DEVICE, generator, in_sdk, net_run, quote, sign, under, windows
from lpaikit.sdk._versions import SOCS

_DIRECT_CONFIG = {
    "backend_extensions": {
        "shared_library_path": f"{DEVICE}/adsp/libQnnLpaiNetRunExtensions.so",
        "config_file_path": f"{DEVICE}/lpaiParams.conf",
    },
    "context_configs": {"is_persistent_binary": True},
}


def runbook(
    soc: str, mode: str, *, model: str = "kws.dlc", name: str = "kws", host: str = "linux"
) -> dict[str, str]:
    """Commands to paste, by step. Untested on hardware.

    The steps are ``tools``, ``simulate``, ``compile``, ``configure`` (direct mode only, the text
    of ``config_direct.json``), ``sign``, ``push``, ``run`` and ``success``.
    """
    chip = SOCS[one_of("soc", soc, SOCS)]
    direct = one_of("mode", mode, ("fastrpc", "direct")) == "direct"
    files = backends.lpai_files(mode, lpai=chip.lpai, hexagon=chip.hexagon)
    if "/" in name or "\\" in name:
        raise ValueError(f"name is {name!r}; it must be a file name with no folder")

    pushed = [
        under("QNN_SDK_ROOT", "bin/aarch64-android/qnn-net-run", host),
        *(in_sdk(file, host) for file in files if file.side == "cpu"),
        f"{quote(f'{name}.bin', host)} inputs.txt inputs"
        + (" config_direct.json lpaiParams.conf" if direct else ""),
    ]
    steps = {
        "tools": [
            f"# QNN_SDK_ROOT: the QNN SDK{', 2.39 or later' if chip.lpai == 'v6' else ''}",
            f"# HEXAGON_SDK_ROOT: the Hexagon SDK, {chip.hexagon_sdk} or later",
            *_host_paths(host),
        ],
        "simulate": [
            f'# config_x86.json leads to target_env "x86" and enable_hw_ver "{chip.lpai}"',
            generator(model, f"{name}_x86", config_file="config_x86.json", host=host),
            net_run("x86", f"{name}_x86.bin", output_dir="output_x86", host=host),
        ],
        "compile": [
            f'# config.json leads to target_env "adsp" and enable_hw_ver "{chip.lpai}"',
            generator(model, name, host=host),
        ],
        "configure": [json.dumps(_DIRECT_CONFIG, indent=2)] if direct else [],
        "sign": [sign(file, host=host) for file in files if file.sign],
        "push": [
            "adb root",
            f"adb shell mkdir -p {DEVICE}/adsp",
            *(f"adb push {words} {DEVICE}/" for words in pushed),
            *(f"adb push signed/{file.name} {DEVICE}/adsp/" for file in files if file.sign),
        ],
        "run": [
            "# On the device, in the shell that adb shell opens",
            f"cd {DEVICE}",
            "chmod +x qnn-net-run",
            f"export LD_LIBRARY_PATH={DEVICE}",
            f"export ADSP_LIBRARY_PATH={DEVICE}",
            "unset DSP_LIBRARY_PATH",
            net_run(mode, f"{name}.bin", config_file="config_direct.json" if direct else None),
        ],
        "success": ["NonRPC net-run SUCCESS" if direct else "Finished Executing Graphs"],
    }
    return {step: "\n".join(lines) for step, lines in steps.items() if lines}


def _host_paths(host: str) -> list[str]:
    if windows(host):
        return [
            f'$env:PATH = "$env:QNN_SDK_ROOT/{folder}/x86_64-windows-msvc;$env:PATH"'
            for folder in ("bin", "lib")
        ]
    return [
        'export PATH="$QNN_SDK_ROOT/bin/x86_64-linux-clang:$PATH"',
        'export LD_LIBRARY_PATH="$QNN_SDK_ROOT/lib/x86_64-linux-clang"',
    ]
