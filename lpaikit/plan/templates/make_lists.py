"""Turn recordings into the raw files and the lists that the SDK's tools read.

    python make_lists.py calibration a.npy b.npy ...   calibration/ and calibration.txt
    python make_lists.py inputs c.npy                  inputs/, inputs.txt and reference/

A recording is an array with one row for each frame. If the model has several inputs besides its
state, give an .npz file with such an array for each, under the input's name. The float model runs
over each recording from a state of zeros, so every frame is saved with the state that it met.
"""

import argparse
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy
import onnxruntime

MODEL = ""
INPUTS: dict[str, tuple[tuple[int, ...], str]] = {}
STATES: dict[str, str] = {}

Tensors = dict[str, Any]


def read_frames(path: Path) -> list[Tensors]:
    """Each frame's inputs, without the state."""
    names = [name for name in INPUTS if name not in STATES]
    saved = numpy.load(path)
    if isinstance(saved, numpy.ndarray):
        saved = dict.fromkeys(names[:1], saved)
    columns = []
    for name in names:
        shape, dtype = INPUTS[name]
        if name not in saved:
            raise ValueError(f"it has no array for {name!r}; give an .npz file with {names}")
        rows = numpy.atleast_1d(saved[name])
        if not len(rows) or rows[0].size != math.prod(shape):
            raise ValueError(f"{name!r} has shape {rows.shape}; each row must fill {shape}")
        columns.append(rows.astype(dtype).reshape(len(rows), *shape))
    if len({len(column) for column in columns}) > 1:
        raise ValueError("its arrays have different numbers of frames")
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def run(recordings: list[list[Tensors]]) -> Iterator[tuple[Tensors, Tensors]]:
    """The inputs and the outputs of every frame, with the state fed back."""
    session = onnxruntime.InferenceSession(MODEL, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    for frames in recordings:
        state = {name: numpy.zeros(*INPUTS[name]) for name in STATES}
        for frame in frames:
            outputs = dict(zip(names, session.run(names, frame | state), strict=True))
            yield frame | state, outputs
            state = {name: outputs[STATES[name]].reshape(INPUTS[name][0]) for name in STATES}


def save(tensor: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    numpy.asarray(tensor, "<f4").tofile(path)


def write(purpose: str, recordings: list[list[Tensors]]) -> None:
    # The converter wants NAME:=path, which cannot hold a name with a space in it.
    named = purpose == "calibration" and all(name.split() == [name] for name in INPUTS)
    lines = []
    for number, (inputs, outputs) in enumerate(run(recordings)):
        words = []
        for place, name in enumerate(INPUTS):
            path = f"{purpose}/{number}_{place}.raw"
            save(inputs[name], Path(path))
            words.append(f"{name}:={path}" if named else path)
        lines.append(" ".join(words) + "\n")
        if purpose == "inputs":
            for name, tensor in outputs.items():
                save(tensor, Path(f"reference/Result_{number}", name.replace("/", "_") + ".raw"))
    Path(f"{purpose}.txt").write_text("".join(lines), "utf-8", newline="\n")
    print(f"{purpose}.txt lists {len(lines)} frames")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("purpose", choices=("calibration", "inputs"))
    parser.add_argument("recordings", nargs="+", type=Path)
    arguments = parser.parse_args()

    recordings = []
    for path in arguments.recordings:
        try:
            recordings.append(read_frames(path))
        except (OSError, ValueError, EOFError) as error:
            sys.exit(f"cannot use {path} as a .npy or .npz recording: {error}")

    os.chdir(Path(__file__).absolute().parent)
    made = [arguments.purpose, f"{arguments.purpose}.txt"]
    if arguments.purpose == "inputs":
        made.append("reference")
    if taken := [name for name in made if Path(name).exists()]:
        sys.exit(f"nothing is overwritten: remove {', '.join(taken)} from {Path.cwd()} first")
    try:
        write(arguments.purpose, recordings)
    except Exception as error:  # ONNX Runtime's errors share no narrower class
        sys.exit(f"stopped with the files half made: {error}")


if __name__ == "__main__":
    main()
