"""The embedded model and a server: what they write, how they fail, and where words may go."""

import json
import time

import pytest

from benchmarks.dashboard import free_port
from data.errors import AccessDenied, ChatError, InputError
from models.chat import embedded
from models.chat.prompt import Prompt, answer, is_babble
from models.chat.server import Server
from tests.support.chat_server import chat_server
from tests.support.clinic import VIEWERS
from workflows.practice.choosing import Choice, allow_server
from workflows.workspace import Workspace

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASKED = Prompt("Answer briefly.", ("My secretword is on my mind.",))


@pytest.fixture
def server():
    with chat_server() as running:
        yield running


def test_the_embedded_model_streams_repeats_itself_and_unloads_when_idle(monkeypatch):
    model = Choice(SMALLEST).model("en")
    prompt = Prompt("Answer briefly.", ("What is the capital of France?",), start="The capital")
    grown = list(model.stream(prompt, 0))
    assert len(grown) > 3
    assert grown[-1] == "The capital of France is Paris."
    assert model.candidates(prompt, ["The capital", "It is"], 1)[0] == grown[-1]
    with pytest.raises(ChatError, match="too long"):
        answer(model, Prompt("", ("word " * 3000,)), 0)
    assert embedded.slot.loaded
    monkeypatch.setattr(embedded, "IDLE_SECONDS", 0)
    model.load()
    for _ in range(600):
        time.sleep(0.05 * bool(embedded.slot.loaded))
    assert embedded.slot.loaded is None


def test_a_sentence_is_not_cut_before_its_mark_is_written():
    assert not ASKED.is_complete("The capital of France is")
    assert not ASKED.is_complete("I saw Dr. Lee")
    assert ASKED.trimmed("\nI saw Dr. Lee. She") == "I saw Dr. Lee."


@pytest.mark.parametrize("family", ["Llama", "Qwen2"])
def test_rotating_a_model_changes_none_of_its_predictions(family):
    import torch
    import transformers

    from models.converting import rotate

    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": 50}
    config = getattr(transformers, f"{family}Config")(
        **sizes, num_attention_heads=4, num_key_value_heads=2, tie_word_embeddings=True
    )
    model, tokens = transformers.AutoModelForCausalLM.from_config(config), torch.arange(9)[None]
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    before, embeddings = model(tokens).logits, model.model.embed_tokens.weight.clone()
    rotate(model)
    assert not torch.allclose(embeddings, model.model.embed_tokens.weight)
    assert torch.allclose(before, model(tokens).logits, atol=1e-4)


def test_a_server_is_given_the_seed_and_its_thinking_is_left_out(server):
    server.words = "<think>Hmm. What now?</think> That is hard. And here is more. And more."
    assert answer(Choice(url=server.url).model("en"), ASKED, 7) == "That is hard."
    assert (server.requests[0]["model"], server.requests[0]["seed"]) == ("mock", 7)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 429}, "limiting requests"),
        ({"status": 401}, "COUNSELSCOPE_LLM_KEY"),
        ({"status": 500}, "HTTP 500"),
        ({"status": 307}, "HTTP 307"),
        ({"raw": "data: <html>\n\n"}, "OpenAI-compatible"),
        ({"is_stuck": True}, "took over"),
    ],
)
def test_a_failing_server_gets_a_message_without_the_words(server, monkeypatch, fault, message):
    monkeypatch.setattr("models.chat.server.SECONDS_TO_ANSWER", 0.3 if "is_stuck" in fault else 60)
    vars(server).update(fault)
    with pytest.raises(ChatError, match=message) as raised:
        answer(Server(server.url, "mock"), ASKED, 0)
    assert "secretword" not in f"{raised.value} {raised.value.__cause__}"
    assert len(server.requests) == 1


def test_a_server_that_is_down_is_named():
    with pytest.raises(ChatError, match=r"127\.0\.0\.1.* cannot be reached"):
        answer(Server(f"http://127.0.0.1:{free_port()}", None), ASKED, 0)


def test_words_for_this_machine_go_through_no_proxy(server, monkeypatch):
    with chat_server() as proxy:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        answer(Server(server.url, "mock"), ASKED, 0)
    assert (len(server.requests), proxy.requests) == (1, [])


def test_another_machine_needs_an_administrators_leave(workspace, command):
    # No request is made here: making the client connects to nothing.
    choice = Choice("any", "https://LLM.example.org/v1")
    with pytest.raises(AccessDenied, match="no words were sent"):
        choice.model("en")
    with pytest.raises(AccessDenied):
        allow_server(Workspace(workspace.store, VIEWERS["supervisor"]), choice.url)
    assert command("allow-llm", "https://llm.example.org")[1] == "https://llm.example.org:443\n"
    assert choice.model("en").name == "any"
    for other in ("http://llm.example.org", "https://llm.example.org:8443"):
        with pytest.raises(AccessDenied):
            Choice("any", other).model("en")
    with pytest.raises(InputError, match="no password"):
        Choice("any", "http://localhost@llm.example.org").model("en")
    command("allow-llm", "--remove", choice.url)
    with pytest.raises(AccessDenied):
        choice.model("en")


@pytest.mark.parametrize(
    ("text", "language", "babbles"),
    [
        ("I don't know what to say.", "en", False),
        ("我不知道该说什么。", "zh", False),
        ("I don't know what to say.", "zh", True),
        ("", "en", True),
        ("<|im_start|>user hello", "en", True),
        ("I am so so so so so so so so so", "en", True),
        ("12 34 56 !!! ###", "en", True),
    ],
)
def test_babble_is_told_from_speech(text, language, babbles):
    assert is_babble(text, language) == babbles


def test_suggest_keeps_its_guidance_when_the_server_is_down(command, tmp_path):
    (file := tmp_path / "a.txt").write_text(
        "Counselor: What brings you here?\nClient: I feel so lonely since my sister moved away to the coast.\n"
    )
    code, out, messages = command("suggest", file, "--llm-url", f"http://127.0.0.1:{free_port()}")
    assert (code, json.loads(out)["reply"]) == (2, None)
    assert json.loads(out)["strategy"] == "reflection_of_feelings"
    assert "cannot be reached" in messages
