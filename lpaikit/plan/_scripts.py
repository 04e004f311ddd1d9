"""The config files, and the shell scripts that wrap the runbook's steps."""

import shlex

from lpaikit import config, sdk
from lpaikit.network import Tensor
from lpaikit.plan._target import Target

_HEAD = """\
#!/bin/sh
# {purpose}
# Written by lpaikit plan, and never run with Qualcomm's tools.
set -eu
cd "$(dirname "$0")"
"""
_NEEDS_QNN = ': "${QNN_SDK_ROOT:?set it to the folder of the QNN SDK}"'
_NEEDS_HEXAGON = ': "${HEXAGON_SDK_ROOT:?set it to the folder of the Hexagon SDK}"'
_TUNING = """\
# If accuracy is short, give the converter these, one at a time, and compare again:
#   --use_per_channel_quantization, --use_per_row_quantization   a scale for each row of weights
#   --act_bitwidth 16                                            16-bit activations
# Not established: that qnn-onnx-converter takes the first two, which qairt-quantizer has."""
_LAYOUT = """\
# --preserve_io keeps ONNX's order of axes, which the lists use. Not established: whether it also
# keeps float inputs and outputs, which LPAI would refuse. See the converter's --help."""


def configs(target: Target) -> dict[str, str]:
    """An outer file and a parameters file for each place that the model is compiled for."""
    files = _pair(target, "", "adsp" if target.on_device else "x86")
    if target.on_device:
        files |= _pair(target, "_x86", "x86")
        files[f"config_{target.mode}.json"] = _runbook(target)["configure"]
    return {name: f"{text}\n" for name, text in files.items()}


def _pair(target: Target, suffix: str, target_env: str) -> dict[str, str]:
    parameters = f"lpaiParams{suffix}.conf"
    persistent = True if target.mode == "direct" else None
    return {
        f"config{suffix}.json": config.outer(
            config_file_path=parameters, is_persistent_binary=persistent
        ),
        parameters: config.parameters(
            target_env=target_env,
            enable_hw_ver=target.chip.lpai,
            fps=target.performance.fps,
            ftrt_ratio=target.performance.ftrt_ratio,
            disable_async=True,
        ),
    }


def scripts(target: Target) -> dict[str, str]:
    """The scripts, in the order in which they are run."""
    steps = _runbook(target)
    tools = f"{_NEEDS_QNN}\n{steps['tools']}"
    files = {"convert.sh": _script("Convert and quantise the model.", tools, *_convert(target))}
    if not target.on_device:
        generate = sdk.generator(_library(target), target.name)
        run = sdk.net_run("x86", f"{target.name}.bin", config_file="config.json")
        return files | {
            "compile.sh": _script("Compile it for the simulator.", tools, generate),
            "run.sh": _script("Run it on the simulator.", tools, "rm -rf output", run),
        }
    return files | {
        "simulate.sh": _script(
            "Compile it for the simulator, and run it there.",
            tools,
            "rm -rf output_x86",
            steps["simulate"],
        ),
        "compile.sh": _script("Compile it for the device.", tools, steps["compile"]),
        "push.sh": _script(
            "Sign the DSP's libraries, and copy everything to the device.",
            f"{_NEEDS_QNN}\n{_NEEDS_HEXAGON}",
            steps["sign"],
            steps["push"],
        ),
        "run.sh": _script("Run it on the device, and fetch the results.", *_run_on_device(steps)),
    }


def _convert(target: Target) -> list[str]:
    network = target.network
    reordered = any(map(_may_be_reordered, (*network.inputs, *network.outputs)))
    commands = sdk.convert(
        target.model,
        target.name,
        input_shapes=network.input_shapes,
        flags=["--preserve_io"] if reordered else [],
    )
    return [_TUNING, _LAYOUT, commands] if reordered else [_TUNING, commands]


def _may_be_reordered(tensor: Tensor) -> bool:
    """A converter puts channels last, which moves values only if two axes are longer than 1."""
    dimensions = tensor.dimensions or ()
    return len(dimensions) > 2 and sum(size != 1 for size in dimensions) > 1


def _run_on_device(steps: dict[str, str]) -> list[str]:
    results = f"{sdk.DEVICE_FOLDER}/output"
    success = shlex.quote(steps["success"])
    return [
        f"rm -rf output\nadb shell rm -rf {results}",
        f"adb shell {shlex.quote(steps['run'])} 2>&1 | tee run.log",
        f"if ! grep -qF {success} run.log; then\n"
        '  echo "The run did not finish. Try: lpaikit diagnose run.log" >&2\n'
        "  exit 1\n"
        "fi",
        f"adb pull {results} output",
    ]


def _runbook(target: Target) -> dict[str, str]:
    # The runbook is for devices. The simulator needs only its first step, which all modes share.
    mode = target.mode if target.on_device else "fastrpc"
    return sdk.runbook(target.chip.name, mode, model=_library(target), name=target.name)


def _library(target: Target) -> str:
    return f"libs/x86_64-linux-clang/lib{target.name}.so"


def _script(purpose: str, *paragraphs: str) -> str:
    return _HEAD.format(purpose=purpose) + "".join(f"\n{text}\n" for text in paragraphs)
