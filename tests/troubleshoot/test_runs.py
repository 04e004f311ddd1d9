"""How a run ended, and whose fault a line is. The log lines are made up, to test the engine."""

import io

import pytest

from lpaikit.troubleshoot import ask, diagnose

FINISHED = "I qnn-net-run: Finished Executing Graphs"
ROUTINE_DENIAL = (
    'W qnn-net-run: type=1400 audit(0.0:2018): avc:  denied  { search } for  name="/" '
    "scontext=u:r:shell:s0 tcontext=u:object_r:adsprpcd_file:s0 tclass=dir permissive=0"
)
NO_SKEL = "E QnnDsp: qnn_open failed, 0x80000406"
NOT_OPENED = "E adsprpc: Error 0x80000406: remote_handle64_open failed for libQnnLpaiSkel.so"
OPENED = "I adsprpc: remote_handle64_open: Successfully opened handle 0x7 for libQnnLpaiSkel.so"
BYSTANDER = 'E linker: dlopen failed: library "libQnnHtpPrepare.so" not found'
UNKNOWN = "E QnnLpai : <E> job returned 7, failed to run"
NOISE = [
    (700 + n, line)
    for n, line in enumerate(
        [
            "E Camera: buffer 3 is not aligned",
            "W Zygote: open /data/x: Permission denied",
            "F libc: Fatal signal 6 (SIGABRT) in tid 99",
            "E Audio: unable to find graph key, error 5000",
        ]
    )
]
HEADERS = {
    "threadtime": "01-15 10:00:01.101 {pid:5} {pid:5} {level} {tag}:{text}",
    "brief": "{level}/{tag}({pid:5}):{text}",
    "studio": "2026-01-15 10:00:01.101 {pid:5}-{pid}  {tag:20} com.example.app  {level} {text}",
}


@pytest.fixture(params=HEADERS)
def logcat(request):
    def written(*lines):
        return "\n".join(
            HEADERS[request.param].format(pid=pid, level=line[0], tag=tag, text=text)
            for pid, line in lines
            for tag, _, text in [line[2:].partition(":")]
        )

    return written


def first(answer):
    return answer.causes[0].id


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        ([(1, ROUTINE_DENIAL), (1, FINISHED)], "finished"),
        ([(2, BYSTANDER), (1, FINISHED)], "finished"),
        ([(1, FINISHED), (2, BYSTANDER)], "finished"),
        ([(1, NO_SKEL), (2, FINISHED)], "finished"),
        ([(1, NOT_OPENED), (1, OPENED)], "recovered"),
        ([(1, NOT_OPENED), (1, OPENED), (1, FINISHED)], "recovered"),
    ],
)
def test_a_run_that_ended_well_gets_no_alarm_and_is_told_so(logcat, lines, outcome):
    answer = ask(logcat(*NOISE, *lines, *NOISE))
    assert (answer.outcome, answer.causes, answer.nearest) == (outcome, (), ())
    assert answer.first_error is None
    assert "No known cause" not in str(answer)
    assert str(answer).startswith("The run ")


@pytest.mark.parametrize(
    "before", [(1, ROUTINE_DENIAL), (2, BYSTANDER), (2, FINISHED), (1, FINISHED), (2, OPENED)]
)
def test_a_failure_is_not_hidden_by_what_came_before_it(logcat, before):
    answer = ask(logcat(before, *NOISE, (1, NO_SKEL)))
    assert (answer.outcome, first(answer)) == ("failed", "skel_not_found")
    assert answer.first_error.number == len(NOISE) + 2


def test_another_process_cannot_put_an_error_right(logcat):
    assert ask(logcat((1, NOT_OPENED), (2, OPENED))).outcome == "failed"


def test_an_inference_ends_a_trouble_only_if_it_is_the_first():
    ran = "I QnnLpai: inference done"
    assert ask(f"{NO_SKEL}\n{ran}").outcome == "recovered"
    assert ask(f"{ran}\n{NO_SKEL}\n{ran}").outcome == "failed"


def test_a_crash_of_the_dsp_is_still_the_cause_once_it_is_up_again():
    log = "[1.0] crash detected in adsp\n[2.0] remote processor adsp is now up"
    assert first(ask(log)) == "dsp_crash_ssr"


def test_a_crash_after_the_end_of_a_run_is_a_failure():
    answer = ask("Finished Executing Graphs\nSegmentation fault (core dumped)")
    assert (answer.outcome, answer.first_error.number) == ("failed", 2)
    assert (*answer.causes, *answer.nearest)[0].id == "teardown_order"


def test_words_can_fault_a_run_that_finished():
    answer = ask(f"The scores are one frame behind unless I sleep.\n{FINISHED}")
    assert (answer.outcome, first(answer)) == ("finished", "async_output_not_ready")


@pytest.mark.parametrize("length", [1, 3000])
def test_an_unknown_failure_gets_its_line_the_nearest_entries_and_a_check(logcat, length):
    answer = ask(logcat(*NOISE * length, (1, UNKNOWN), *NOISE))
    assert not answer.causes
    assert answer.as_dict()["first_error"].keys() == {"number", "text"}
    assert answer.first_error.number == len(NOISE) * length + 1
    assert len(answer.nearest) == 3
    assert answer.check
    assert "job returned 7" in str(answer)
    assert "not a diagnosis" in str(answer)


@pytest.mark.parametrize("length", [1, 3000])
def test_a_line_that_does_not_name_qnn_counts_in_a_process_that_uses_it(logcat, length):
    lines = [(41, "I QnnLpai: starting"), *NOISE * length, (41, "E app: scratch memory not set")]
    assert first(ask(logcat(*lines))) == "scratch_memory_not_set"


def test_the_first_specific_error_outranks_a_later_one():
    log = "E QnnLpai: scratch memory not set\n\n\nE QnnLpai: context has been released"
    assert first(ask(log)) == "scratch_memory_not_set"


def test_lines_that_differ_only_in_a_number_in_the_middle_are_both_read():
    line = "E QnnLpai: Could not create context from binary: err {}, giving up for good this time\n"
    answer = ask(line.format(1002) * 9000 + line.format(5005) + line.format(1002) * 500)
    assert [code.number for code in answer.codes] == [1002, 5005]


def test_words_and_several_logs_get_one_answer_that_names_the_file():
    logs = {"run.log": NO_SKEL, "logcat.txt": "\nE adsprpc: signature verify start failed"}
    answer = ask(
        "It fails on the new board.", [(n, io.BytesIO(t.encode())) for n, t in logs.items()]
    )
    assert first(answer) == "skel_unsigned"
    assert str(answer.causes[0].evidence[0]).startswith("logcat.txt line 2: ")
    assert answer.first_error.file == "run.log"


@pytest.mark.parametrize("data", [b"", b" \r\n\n", b"\xef\xbb\xbf"])
def test_empty_input_is_called_empty(data):
    assert str(diagnose(data)).startswith("The input was empty.")
