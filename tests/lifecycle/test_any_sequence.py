"""No sequence of calls gives anything but a result or a named rule."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from lpaikit import knowledge, lifecycle, perf
from lpaikit.findings import RuleError

# A letter for each argument: a handle, a buffer, or one of VALUES.
CALLS = {
    "QnnBackend_create": "p",
    "QnnSystemContext_create": "p",
    "QnnBackend_getProperty": "ha",
    "QnnSystemContext_getBinaryInfo": "hb",
    "QnnContext_create": "h",
    "QnnContext_createFromBinary": "hb",
    "QnnMem_register": "hb",
    "QnnGraph_create": "hn",
    "QnnGraph_retrieve": "hn",
    "QnnGraph_addNode": "h",
    "QnnGraph_getProperty": "hm",
    "QnnGraph_setConfig": "hs",
    "QnnGraph_finalize": "h",
    "QnnGraph_execute": "hbb",
    "QnnContext_free": "h",
    "QnnSystemContext_free": "h",
    "QnnBackend_free": "h",
    "allocate": "ni",
    "write": "bd",
    "read": "bi",
    "free": "b",
    "sleep": "i",
    "printf": "n",
    "wait": "",
    "enter_island": "",
    "leave_island": "",
    "exit": "",
}
VALUES = {
    "a": [lifecycle.ALIGNMENT_REQ, lifecycle.REQUIRE_PERSISTENT_BINARY],
    "d": [b"", b"\xff" * 40, bytes(2000)],
    "i": [1, 12, 64, 9000],
    "m": [lifecycle.SCRATCH_MEM_SIZE, lifecycle.PERSISTENT_MEM_SIZE],
    "n": ["kws", "other"],
    "p": [lifecycle.Provider("LPAI"), lifecycle.Provider("System"), None],
    "s": [perf.PerfCfg(100, 20), perf.PerfCfg(100, 900), perf.CoreAffinity("hard", 4)],
}


class AnySequence(RuleBasedStateMachine):
    @initialize(
        mode=st.sampled_from(["x86", "fastrpc", "direct"]),
        strict=st.booleans(),
        misalignment=st.sampled_from(["error", "crash", "wrong_result"]),
        until=st.sampled_from(["finalized", "configured", "graph", "context", "handles"]),
    )
    def start(self, mode, strict, misalignment, until):
        self.rt = lifecycle.Runtime(mode, strict=strict, misalignment=misalignment)
        self.app = lifecycle.bring_up(self.rt, until=until, island=mode == "direct")

    def attempt(self, function, *arguments, **options):
        try:
            function(*arguments, **options)
        except RuleError as error:
            assert self.rt.strict
            assert error.finding in self.rt.findings

    def draw(self, data, letter):
        made = {"h": [*self.rt.handles, None], "b": [*self.rt.buffers, None]}
        return data.draw(st.sampled_from((VALUES | made)[letter]))

    @rule(name=st.sampled_from(list(CALLS)), data=st.data())
    def any_call(self, name, data):
        self.attempt(getattr(self.rt, name), *(self.draw(data, letter) for letter in CALLS[name]))

    @rule(data=st.data())
    def set_memory(self, data):
        memory = {kind: self.draw(data, "b") for kind in ("scratch", "persistent")}
        self.attempt(self.rt.QnnGraph_setConfig, self.app.graph, **memory)

    @rule()
    def infer(self):
        self.attempt(self.app.infer, lifecycle.audio_frame(1))

    @invariant()
    def every_failure_has_a_known_rule(self):
        assert {finding.id for finding in self.rt.findings} <= knowledge.load().rules.keys()
        assert all(call.rule or call.status in ("QNN_SUCCESS", "done") for call in self.rt.calls)

    @invariant()
    def nothing_live_hangs_from_a_dead_handle(self):
        live = [handle for handle in self.rt.handles if handle.state == "live"]
        assert all(handle.parent is None or handle.parent in live for handle in live)


TestAnySequence = AnySequence.TestCase
TestAnySequence.settings = settings(max_examples=150, stateful_step_count=30)
