"""The protocol, against a real Ollama and a real llama.cpp. So small a model's verdicts mean nothing."""

import os

import httpx2
import pytest

from judgeboard.judges import run_evaluator_loop, specs
from judgeboard.judges.errors import JudgeError
from judgeboard.judges.providers.ollama import local_models
from judgeboard.judges.providers.replies import Shape
from judgeboard.storage.capture import save_output_for_judge
from judgeboard.storage.clinical.scorings import list_scorings
from tests.support.clinic import write_inventory
from tests.support.llama_cpp import find_llama_server, real_llama_cpp

pytestmark = pytest.mark.ollama

TOO_LONG = " ".join(f"Rule {number} applies." for number in range(3000))
RUBRIC = """
name = "{name}"
title = "A short rubric"
[[dimensions]]
id = "{name}_mood"
title = "Mood"
checks = [{{ id = "about_mood", text = "It is about the patient's mood." }}]
"""


def create(address, model, **settings):
    body = {"model": model, "from": "smol", "stream": False, **settings}
    httpx2.post(f"http://{address}/api/create", json=body, trust_env=False, timeout=120).raise_for_status()


@pytest.fixture(scope="module", autouse=True)
def _one_thread(ollama_address):
    """Several spin against each other on a busy machine."""
    create(ollama_address, "smol", parameters={"num_thread": 1})


@pytest.fixture(autouse=True)
def _ollama(ollama_address, monkeypatch, home):
    monkeypatch.setenv("JUDGEBOARD_DEADLINE", "600")
    monkeypatch.setenv("OLLAMA_HOST", ollama_address)
    monkeypatch.setenv("JUDGEBOARD_OPENAI_URL", f"http://{ollama_address}/v1")


@pytest.fixture(scope="module")
def llama_cpp_address(ollama_address, tmp_path_factory):
    if not find_llama_server():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("llama.cpp is not installed")
    with real_llama_cpp(tmp_path_factory.mktemp("llama"), ollama_address, "smol") as address:
        yield address


@pytest.fixture
def llama_cpp(llama_cpp_address, monkeypatch, _ollama):
    """A judge under a name that the server does not have."""
    monkeypatch.setenv("JUDGEBOARD_OPENAI_URL", f"{llama_cpp_address}/v1")
    return "openai-compat:llama-70b"


@pytest.fixture(params=["Ollama", "llama.cpp"])
def each_server(request):
    return "ollama:smol" if request.param == "Ollama" else request.getfixturevalue("llama_cpp")


class YesOrNo(Shape):
    yes: bool


def ask(spec, text="Is snow white?"):
    return specs.model(spec).ask("Reply in JSON.", text, YesOrNo, max_tokens=32, clinical=True)


@pytest.mark.parametrize("spec", ["ollama:smol", "openai-compat:smol"])
def test_the_schema_constrains_the_reply_and_usage_is_counted(spec):
    asked = ask(spec)
    assert asked.raw_reply.lstrip().startswith("{")
    assert asked.usage.input_tokens > 5
    assert asked.usage.output_tokens > 2
    assert asked.usage.served_by == "smol"


def test_the_model_and_its_digest_are_known():
    assert len(specs.model("ollama:smol").version(clinical=True)) == 64
    assert "smol" in local_models()


def test_llama_cpp_is_recorded_as_the_model_that_it_has_loaded(llama_cpp):
    specs.model(llama_cpp).check_ready()
    assert ask(llama_cpp).usage.served_by == specs.model(llama_cpp).version(clinical=True) == "smol.gguf"


def test_a_model_with_a_thinking_parser_is_held_to_the_schema_and_never_cut(ollama_address):
    create(ollama_address, "thinker", parser="qwen3.5")
    first, second = ask("ollama:thinker"), ask("ollama:thinker")
    assert second.raw_reply.lstrip().startswith("{")
    assert first.usage.input_tokens > second.usage.input_tokens  # Only the first was asked twice.
    with pytest.raises(JudgeError, match="too long"):
        ask("ollama:thinker", TOO_LONG)


def test_a_cached_prompt_is_not_taken_for_a_cut_one(each_server):
    first, second = (ask(each_server, "snow is white " * 180).usage for _ in range(2))
    assert min(first.input_tokens, second.input_tokens) > 540


def test_a_rubric_run_is_scored(each_server, cli, tmp_path, scores_of, database):
    rubrics = []
    for name in ("prompt_quality", "output_quality"):
        (path := tmp_path / f"{name}.toml").write_text(RUBRIC.format(name=name))
        rubrics += ["--rubric", path]
    save_output_for_judge(
        "r", "Mood", "Low for two weeks.", transcript="Patient: I have felt low for two weeks."
    )
    inventory = write_inventory(tmp_path / "inventory.csv", {"Mood": "Describe the patient's mood."})
    finished = cli("score", "--inventory", inventory, "--run-id", "r", "--judge", each_server, *rubrics)
    assert finished.status == 0, finished.out
    assert {one["rubric"] for one in scores_of("r")} == {"prompt_quality", "output_quality"}
    assert list_scorings(database)[0].judge_version.startswith(
        specs.model(each_server).version(clinical=True)
    )


def test_overflow_is_an_error_and_never_a_silent_cut(each_server):
    result = run_evaluator_loop("", TOO_LONG, draft="Rules apply.", judge=each_server)
    assert (result.outcome, result.evaluation.cause) == ("escalated", "too_long")


def test_a_model_that_is_not_pulled_says_so():
    assert (
        "ollama pull absent"
        in run_evaluator_loop("", "A.", draft="A.", judge="ollama:absent").evaluation.reason
    )
