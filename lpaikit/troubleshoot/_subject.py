"""Tell whether a text is about QNN, about its field, or about something else."""

import re
from functools import lru_cache
from itertools import pairwise

from lpaikit.knowledge import Knowledge

#: Parts of the names of QNN and of what it stands on. Each costs a search of a large log.
MAIN_NAMES = ("qnn", "lpai", "dsp", "rpc")
QNN_NAMES = (*MAIN_NAMES, "qairt", "enpu", "htp", "tcm", "skel", "remoteproc")
_QNN = re.compile(
    r"qnn|qairt|lpai|enpu|htp|dsp|hexagon|remoteproc|fastrpc|rpcmem"
    r"|skel(?!et)|snpe|genie|q6v5|aisw|remote_handle|aee_e|vtcm|<[ew]>"
    r"|from binary|context binary|backend ext|transport layer setup|load backend|remote symbols"
    r"|executing graphs|graph_prepare|not finalized|(?:finalize|execute|retrieve) graph"
    r"|graph_?(?:execute|finalize|retrieve)|context_?(?:createfrom|free)"
    r"|graph (?:execution|finalization|finalize) fail"
)
_RUNS_A_MODEL = re.compile(r"\b(?:kws|spotter|wake.?word|inferenc)")
_FIELD = re.compile(
    r"\b(?:models?\b|graphs?\b|tensors?\b|backends?\b|npu|snapdragon|qualcomm|quanti[sz]"
    r"|onnx|tflite|litert|executorch|dlc|convert[eo]r|op type"
    r"|finali[sz]|scratch|island|tcm|providers"
    r"|keyword|execute|stub|sdk|simulator|contexts?\b(?!=)"
    r"|teardown|affinity|ftrt|fps|direct mode|saver|pytorch)"
)


@lru_cache(maxsize=256)  # each step in the reading of a line asks
def about_qnn(text: str) -> bool:
    return bool(_QNN.search(text.lower()))


def runs_a_model(text: str) -> bool:
    """Whether a line is QNN's, or is likely to be its client's."""
    return about_qnn(text) or bool(_RUNS_A_MODEL.search(text.lower()))


def in_field(text: str) -> bool:
    """Whether a text speaks of QNN, or at least of running a model."""
    return runs_a_model(text) or bool(_FIELD.search(text.lower()))


def foreign(text: str, knowledge: Knowledge) -> bool:
    """Whether a text names some other software or gadget, and nothing of QNN's."""
    others = (entry.other_software.lower().split() for entry in knowledge.wording.values())
    words = re.findall(r"[a-z0-9]+", text.lower())
    written = {*words, *map("".join, pairwise(words))}  # Core ML, Wi-Fi
    return any(written.intersection(names) for names in others) and not about_qnn(text)
