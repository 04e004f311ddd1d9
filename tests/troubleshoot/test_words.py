import pytest

from lpaikit import knowledge
from lpaikit.errors import InputError
from lpaikit.troubleshoot import ask, diagnose, explain, guide

KNOWN = knowledge.load()


@pytest.mark.parametrize("topic", KNOWN.topics.values(), ids=lambda topic: topic.id)
def test_a_topic_is_found_by_its_title(topic):
    assert ask(topic.title).topics[0] == topic


@pytest.mark.parametrize(
    "spelling", ["enpu floor bw", "enpufloorbw", "enpuFloorBw", "ENPU-FLOOR-BW", "enpu_flor_bw"]
)
def test_an_identifier_may_be_split_joined_or_mistyped(spelling):
    assert ask(f"what is {spelling}").topics[0].id == "term:enpu_floor_bw"


def test_a_plain_question_gets_its_answer_and_no_cause():
    answer = ask("what is an eNPU?")
    assert not answer.causes
    assert answer.topics_first
    assert str(answer).startswith("[term:eNPU]")


@pytest.mark.parametrize("text", ["how do I bake bread", "my react app crashes at login", "thanks"])
def test_words_about_something_else_get_no_cause(text):
    assert not ask(text).causes


@pytest.mark.parametrize(
    "text",
    [
        "everything went well and the results match",
        "Pushed the skel and the stub to the phone, ran the binary, no errors",
        "After aligning the buffers the QNN crash is gone",
        "Thanks, setting ADSP_LIBRARY_PATH did the trick",
        "graph finalized, 100 inferences, 0 errors",
        "Backend: libQnnLpai.so\nLoading the backend and the model from the paths\nExecuting",
    ],
)
def test_good_news_gets_no_cause(text):
    assert not ask(text).causes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("no errors, but the scores are stale", "async_output_not_ready"),
        ("No errors. Accuracy dropped.", "accuracy_mismatch"),
        ("It runs without errors and memory grows on every reload", "resource_leak"),
    ],
)
def test_good_news_with_a_complaint_is_still_a_symptom(text, cause):
    assert ask(text).causes[0].id == cause


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("My C program segfaults when I free the same linked list twice", "teardown_order"),
        ("The zip file I downloaded is corrupt and will not extract", "context_binary_corrupt"),
    ],
)
def test_words_that_a_rule_fits_only_in_part_make_it_near_until_they_name_qnn(text, rule):
    assert (ask(text).causes, ask(text).nearest[0].id) == ((), rule)
    assert ask(f"{text} with QNN").causes[0].id == rule


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("outputs are inaccurate", "accuracy_mismatch"),
        ("it just hangs", "library_hang"),
        ("RAM usage rises all day", "resource_leak"),
        ("the spotter keeps up, but the battery is flat by noon", "power_too_high"),
    ],
)
def test_a_terse_symptom_need_not_name_qnn(text, cause):
    assert ask(text).causes[0].id == cause


def test_thin_evidence_of_a_symptom_gives_a_nearest_entry():
    answer = ask("79% top-1 on HTP, 41% on LPAI. No errors anywhere.")
    assert (answer.causes, answer.nearest[0].id) == ((), "accuracy_mismatch")


def test_an_error_number_steers_vague_words():
    assert ask("Failed to create context, err 5005").causes[0].id == "soc_mismatch"


def test_words_in_a_file_are_read_as_words():
    text = "My scores are right only if I sleep before reading them."
    assert diagnose(text.encode()) == ask(text)
    assert ask(text).causes[0].id == "async_output_not_ready"


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        (8002, ["QNN_MEM_ERROR_ALREADY_REGISTERED"]),
        ("0x1F42", ["QNN_MEM_ERROR_ALREADY_REGISTERED"]),
        ("0x500001f42", ["QNN_MEM_ERROR_ALREADY_REGISTERED"]),
        ("qnn_backend_error_mem_alloc", ["QNN_COMMON_ERROR_MEM_ALLOC"]),
        ("0x80000406", ["AEE_EUNABLETOLOAD"]),
        ("-2147482618", ["AEE_EUNABLETOLOAD"]),
        ("104", ["AEE_ENORPCMEMORY", "AEE_ECONNRESET"]),
    ],
)
def test_an_error_is_decoded_in_any_form(name, codes):
    assert [code.id for code in explain(name).codes] == codes


def test_a_bare_number_gives_its_causes_in_their_usual_order():
    answer = ask("QNN error 14001")
    assert tuple(cause.id for cause in answer.causes) == answer.codes[0].rules
    assert not answer.topics_first


@pytest.mark.parametrize(
    ("text", "number"), [("5000", 5000), ("error 4000", 4000), ("what is 104?", 104), ("0x2c", 44)]
)
def test_a_bare_number_is_named_however_small_or_round(text, number):
    assert ask(text).codes[0].number == number
    assert diagnose(f"{text}\n".encode()) == ask(text)


@pytest.mark.parametrize(
    "text", ["qnn-net-run hangs forever", "LSTM is not supported", "my wifi keeps dropping"]
)
def test_a_reported_failure_is_not_answered_with_a_definition(text):
    assert not ask(text).topics_first


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("I set core_selection to 1 but it still runs on core 0", "term:core_selection"),
        ("can my ONNX model run on LPAI", "faq-own-model"),
        ("is there a C example client", "faq-c-client"),
    ],
)
def test_a_question_gets_its_answer_before_any_cause(text, topic):
    answer = ask(text)
    assert (answer.topics[0].id, answer.topics_first, answer.collect) == (topic, True, ())


def test_a_size_is_not_taken_for_an_error_number():
    assert ask("it gives 6023").codes
    assert not ask("my buffer has 6023 bytes and the audio is 8000 samples long").codes


def test_every_rule_and_topic_can_be_explained():
    assert all(explain(name).causes[0].id == name for name in KNOWN.rules)
    assert all(explain(name).topics[0].id == name for name in KNOWN.topics)
    assert explain("lpai").topics[0].id == "term:LPAI"


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean teardown_order"):
        explain("teardwon_order")
    with pytest.raises(InputError, match="no step"):
        guide("rule:nope")
