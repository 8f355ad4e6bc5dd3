import os
import shutil
import socket
import subprocess

import httpx
import pytest
import tenacity

from selheal_action.choosers.prompts import FieldOptions, Option, Pick, mark_bodies, pick_fields
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.errors import ChooserError
from tests.support.models import OllamaStandIn, serving

TITLE = FieldOptions(
    "title", "The article's title", [Option("h1", 1, ["Harbour reopens"]), Option("nav a", 7, ["Home"])]
)
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def pick(model=None, field=TITLE):
    return pick_fields(ChooserSettings("ollama", model).connect(), [field])[field.name]


def test_the_default_model_is_held_to_the_offered_labels(ollama):
    assert pick() == Pick(None)
    (request,) = ollama.requests
    assert request["model"] == "gemma3:4b"
    assert request["format"]["properties"] == {"q1": {"enum": ["NONE", "C1", "C2"]}}


def test_the_context_grows_with_the_prompt(ollama):
    marks = mark_bodies(ChooserSettings("ollama").connect(), "Title", "", ["長" * 999] * 25)
    assert marks == [5] * 25
    assert ollama.requests[0]["options"]["num_ctx"] > 4096


def test_a_prompt_past_the_models_context_is_refused_and_not_cut(ollama):
    ollama.longest_context = 50
    assert "exceeds the context length" in str(pick())


def test_a_missing_model_names_the_command_that_fetches_it(ollama):
    assert "ollama pull absent:1b" in str(pick("absent:1b"))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"done_reason": "length"}, "cut off"),
        ({"message": {"role": "assistant", "content": "I pick C1."}}, "not the JSON object"),
        ({"message": {"role": "assistant", "content": "{}"}}, "no answer for this field"),
        ({"message": {"role": "assistant", "content": '{"q1": ["C1"]}'}}, "not offered"),
    ],
)
def test_a_spoilt_answer_is_reported(ollama, change, expected):
    ollama.tamper = lambda reply: reply.update(change)
    assert expected in str(pick())


def test_a_server_that_is_not_running_is_reported(monkeypatch):
    with serving(OllamaStandIn()) as address:
        monkeypatch.setenv("OLLAMA_HOST", address)
    assert "ollama serve" in str(pick())


def test_a_proxy_sees_nothing_that_is_meant_for_this_machine(ollama, monkeypatch):
    with serving(proxy := OllamaStandIn()) as address:
        monkeypatch.setenv("http_proxy", address)
        monkeypatch.setenv("no_proxy", "")
        assert pick() == Pick(None)
    assert proxy.bodies == []


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    program = shutil.which("ollama") or pytest.skip("needs the ollama program")
    hub = pytest.importorskip("huggingface_hub")
    folder = tmp_path_factory.mktemp("ollama")
    hub.snapshot_download(SMALL_MODEL, local_dir=folder / "m", allow_patterns=["*.safetensors", "*.json", "merges.txt"])
    (folder / "Modelfile").write_text("FROM ./m\nPARAMETER num_thread 2\n")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host = f"127.0.0.1:{spare.getsockname()[1]}"
    own = {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models"), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    running = {"env": os.environ | own, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "serve"], **running) as server:
        try:
            patience = tenacity.Retrying(stop=tenacity.stop_after_delay(60), wait=tenacity.wait_fixed(0.2))
            patience(httpx.get, f"http://{host}/api/version", trust_env=False)
            subprocess.run([program, "create", "small"], check=True, **running)
            yield host
        finally:
            server.terminate()
    shutil.rmtree(folder)


@pytest.mark.ollama
def test_a_real_server_picks_and_marks(real_server, monkeypatch):
    """A model this small proves the protocol, and says nothing of accuracy."""
    monkeypatch.setenv("OLLAMA_HOST", real_server)
    chooser = ChooserSettings("ollama", "small").connect()
    assert pick_fields(chooser, [TITLE])["title"] in (Pick(None), Pick(0), Pick(1))
    marks = mark_bodies(chooser, "Harbour reopens", "", ["The harbour reopened on Monday.", "Home News Sport"])
    assert len(marks) == 2 and set(marks) <= set(range(1, 11))
    assert chooser.usage.requests == 2 and chooser.usage.input_tokens > 200
    assert "ollama pull absent" in str(pick("absent"))


@pytest.mark.ollama
def test_a_real_server_refuses_a_prompt_that_does_not_fit(real_server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", real_server)
    with pytest.raises(ChooserError, match="context length"):
        mark_bodies(ChooserSettings("ollama", "small").connect(), "Title", "", ["長い本文。" * 99] * 25)
