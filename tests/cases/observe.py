"""Provoke real failures, and keep what is printed in observed.jsonl.

Needs the qnn extra and a C compiler on x86-64 Linux. Run it after a change of runtime:

    python tests/cases/observe.py
"""

import json
import re
import subprocess
import sys
import tempfile
from ctypes import byref
from pathlib import Path

from lpaikit import native
from lpaikit.native import _abi, _application, _example

BACKEND = ["QnnBackend_create"]
LOADED = [*BACKEND, "QnnContext_createFromBinary"]
READY = [*LOADED, "QnnGraph_retrieve kws"]
NEW_GRAPH = [*BACKEND, "QnnContext_create", "QnnGraph_create new"]
FINALIZE = "QnnGraph_finalize"

# For each case, its cause and the calls that provoke it.
CALLS = {
    "half-binary": ("context_binary_corrupt", [*BACKEND, "QnnContext_createFromBinary half"]),
    "text-binary": ("context_binary_corrupt", [*BACKEND, "QnnContext_createFromBinary text"]),
    "unknown-graph": ("graph_not_found", [*LOADED, "QnnGraph_retrieve model"]),
    "add-tensor": ("context_immutable", [*READY, "QnnTensor_createGraphTensor"]),
    "add-graph": ("context_immutable", [*LOADED, "QnnGraph_create second"]),
    "not-finalized": ("execute_before_finalize", [*NEW_GRAPH, "QnnGraph_execute"]),
    "execute-freed": ("use_after_free", [*READY, "QnnContext_free", "QnnGraph_execute"]),
    "retrieve-freed": ("use_after_free", [*LOADED, "QnnContext_free", "QnnGraph_retrieve kws"]),
    "free-twice": ("teardown_order", [*LOADED, "QnnContext_free", "QnnContext_free"]),
    "backend-first": ("teardown_order", [*LOADED, "QnnBackend_free", "QnnContext_free"]),
    "backend-twice": ("teardown_order", [*BACKEND, "QnnBackend_free", "QnnBackend_free"]),
    "null-backend": ("invalid_handle", ["QnnContext_createFromBinary"]),
    "null-context": ("invalid_handle", [*BACKEND, "QnnGraph_retrieve kws"]),
    "null-graph": ("invalid_handle", [*LOADED, "QnnGraph_execute"]),
    "unknown-op": ("unsupported_op_or_dtype", [*NEW_GRAPH, "node Spectrogram", FINALIZE]),
    "healthy-compile": ("none", [*NEW_GRAPH, "node Softmax", FINALIZE]),
    "healthy-run": ("none", [*READY, "QnnGraph_execute", "QnnContext_free", "QnnBackend_free"]),
}

SOURCES = {
    "open.c": """
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int count, char **words) {
            void *library = dlopen(words[1], RTLD_NOW);
            if (!library || !dlsym(library, "QnnInterface_getProviders")) puts(dlerror());
        }""",
    "part.c": "int part(void) { return 0; }",
    "user.c": "int part(void); int main(void) { return part(); }",
    "include.c": '#include "QnnInterface.h"\n',
    "type.c": "Qnn_ContextHandle_t context;\n",
    "name.c": "int option = QNN_CONTEXT_CONFIG_PERSISTENT_BINARY;\n",
}
LIBRARY = "cc -shared -fPIC part.c -o libQnnLpai.so"
OPEN = "./open ./libQnnLpai.so"


def patched(offset, byte):
    """A command that changes one byte of the library's ELF header."""
    return rf"printf '\{byte:o}' | dd of=libQnnLpai.so bs=1 seek={offset} conv=notrunc status=none"


# For each case, its cause and the commands that provoke it. The libraries are stand-ins.
LOADER = {
    "absent": ("library_not_found", ["./open libQnnLpai.so"]),
    "absent-at-start": ("library_not_found", [LIBRARY, "cc user.c -L. -lQnnLpai -o app", "./app"]),
    "absent-dependency": (
        "missing_dependency",
        [
            "cc -shared -fPIC part.c -o libcdsprpc.so",
            "cc -shared -fPIC user.c -L. -lcdsprpc -o libQnnLpai.so",
            OPEN,
        ],
    ),
    "32-bit": ("library_not_found", [LIBRARY, patched(4, 1), OPEN]),
    "arm": ("library_not_found", [LIBRARY, patched(18, 183), OPEN]),
    "text": ("library_not_found", ["seq 100 > libQnnLpai.so", OPEN]),
    "empty": ("not_qnn_library", [": > libQnnLpai.so", OPEN]),
    "no-entry": ("not_qnn_library", [LIBRARY, OPEN]),
}
COMPILER = {
    "header": ("sdk_headers_missing", ["cc -c include.c"]),
    "type": ("sdk_headers_missing", ["cc -c type.c"]),
    "name": ("sdk_headers_missing", ["cc -c name.c"]),
    "arm-link": (
        "wrong_architecture",
        [LIBRARY, patched(18, 183), "cc user.c -L. -lQnnLpai -o app"],
    ),
}


def add_node(application, op):
    tensors = [_example.features(), _example.scores()]
    tensors[1].dimensions = tensors[0].dimensions
    for tensor in tensors:
        application.qnn("QnnTensor_createGraphTensor", application.graph, byref(tensor))
    node = _abi.Operation(version=1, name=b"node", package=b"qti.aisw", type=op.encode())
    node.input_count, node.inputs = 1, (_abi.Tensor * 1)(tensors[0])
    node.output_count, node.outputs = 1, (_abi.Tensor * 1)(tensors[1])
    application.qnn("QnnGraph_addNode", application.graph, node)


def play(binary, *steps):
    """The child's side: the library prints as it likes."""
    libraries = native.library("Htp"), native.library("System")
    application = _application._Application(*libraries, Path(binary))
    for step in steps:
        if step.startswith("node "):
            add_node(application, step.removeprefix("node "))
        else:
            application.make(step)


def printed(command, folder):
    output = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    return re.sub(r"0x[0-9a-f]{12}\b", "0x7f0000001000", output.replace(str(folder), "/home/user"))


def observe(folder):
    binary = native.compile_example(folder / "kws.bin")
    for name, (cause, steps) in CALLS.items():
        yield "HTP", name, cause, printed([sys.executable, __file__, binary, *steps], folder)
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
    subprocess.run(["cc", "open.c", "-o", "open", "-ldl"], cwd=folder, check=True)
    for where, cases in (("the loader", LOADER), ("the compiler", COMPILER)):
        for name, (cause, commands) in cases.items():
            script = " && ".join(["export LC_ALL=C", "rm -f *.so", *commands])
            yield where, name, cause, printed(["sh", "-c", script], folder)


def main():
    with tempfile.TemporaryDirectory() as folder:
        cases = [
            {
                "id": f"{where.split()[-1].lower()}-{name}",
                "evidence": f"observed on {where}",
                "kind": "log",
                "input": text.rstrip(),
                "cause": cause,
                "also_ok": [],
            }
            for where, name, cause, text in observe(Path(folder))
        ]
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    Path(__file__).with_name("observed.jsonl").write_text(lines)


if __name__ == "__main__":
    if sys.argv[1:]:
        play(*sys.argv[1:])
    else:
        main()
