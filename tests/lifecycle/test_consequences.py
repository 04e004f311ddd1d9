import pytest

from lpaikit.findings import RuleError
from lpaikit.lifecycle import Device, Runtime, audio_frame, bring_up

WORD = audio_frame(3)


def heard(scores):
    return scores.index(max(scores))


def healthy_scores(frames):
    app = bring_up(Runtime())
    return [app.infer(WORD) for _ in range(frames)]


@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize("mode", ["x86", "fastrpc", "direct"])
def test_every_mode_gives_the_same_scores_and_no_finding(mode, blocking):
    rt = Runtime(mode, disable_async=blocking)
    app = bring_up(rt)
    assert [app.infer(WORD) for _ in range(3)] == healthy_scores(3)
    app.tear_down()
    assert rt.findings == []


@pytest.mark.parametrize("keyword", range(12))
def test_the_graph_hears_each_keyword_and_grows_surer(keyword):
    app = bring_up(Runtime())
    first, second = (app.infer(audio_frame(keyword)) for _ in range(2))
    assert heard(first) == keyword
    assert second[keyword] > first[keyword]


def test_an_early_read_is_the_previous_result():
    rt = Runtime(strict=False)
    app = bring_up(rt)
    first = app.infer(WORD)
    rt.QnnGraph_execute(app.graph, app.features, app.scores)
    assert rt.read(app.scores, 12) == first
    rt.sleep(rt.runs[-1].end_us - rt.now_us)
    assert rt.read(app.scores, 12) == healthy_scores(2)[1]
    assert [finding.id for finding in rt.findings] == ["async_output_not_ready"]


@pytest.mark.parametrize(("name", "unchanged"), [("scratch", True), ("persistent", False)])
def test_only_persistent_memory_matters_between_runs(name, unchanged):
    rt = Runtime("direct")
    app = bring_up(rt)
    app.infer(WORD)
    rt.write(getattr(app, name), b"\xff" * 64)
    assert (app.infer(WORD) == healthy_scores(2)[1]) == unchanged


@pytest.mark.parametrize(("mode", "unchanged"), [("fastrpc", True), ("direct", False)])
def test_only_a_persistent_binary_must_outlive_loading(mode, unchanged):
    rt = Runtime(mode, strict=False)
    app = bring_up(rt)
    rt.free(app.binary)
    assert (app.infer(WORD) == healthy_scores(1)[0]) == unchanged


def misaligned(outcome):
    rt = Runtime(strict=False, misalignment=outcome, disable_async=True)
    app = bring_up(rt)
    app.features = rt.allocate("features", 64, offset=3)
    scores = app.infer(WORD)
    return scores, next(call.status for call in rt.calls if call.name == "QnnGraph_execute")


def test_the_three_outcomes_of_misalignment():
    assert misaligned("error") == ([0] * 12, "error (code not established)")
    assert misaligned("crash") == (None, "crash")
    scores, status = misaligned("wrong_result")
    assert (heard(scores), status) == (4, "QNN_SUCCESS")


def test_fastrpc_adds_its_round_trip_to_a_blocking_call():
    def blocked_us(mode):
        rt = Runtime(mode, disable_async=True)
        bring_up(rt).infer(WORD)
        (call,) = (call for call in rt.calls if call.name == "QnnGraph_execute")
        return call.end_us - call.start_us

    assert blocked_us("fastrpc") - blocked_us("direct") == Device().profile.fastrpc_round_trip_us


def test_a_strict_refusal_changes_nothing():
    rt = Runtime()
    app = bring_up(rt)
    with pytest.raises(RuleError):
        rt.QnnBackend_free(app.backend)
    assert app.infer(WORD) == healthy_scores(1)[0]


def test_the_platform_file_is_found_from_the_working_directory():
    device = Device(files=(*Device().files, "/data/board.json"), working_directory="/data/local")
    assert bring_up(Runtime(platform_config_file="../board.json", device=device)).graph.finalized


def test_bad_arguments_are_named_and_are_not_calls():
    with pytest.raises(ValueError, match=r"'island'.*'x86', 'fastrpc', 'direct'"):
        Runtime("island")
    rt = Runtime()
    with pytest.raises(ValueError, match="a handle of this runtime"):
        rt.QnnGraph_finalize(bring_up(Runtime()).graph)
    assert rt.calls == []
