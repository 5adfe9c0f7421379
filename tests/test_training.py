"""Training, on a RoBERTa of a few thousand weights that is made here."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from data import native
from data.moments import SIDE_OF
from data.sentences import with_sentences
from data.transcript import Review, Sentence, Session, Turn
from models.choice import active_folder, available_models
from models.labeler import Labeler
from models.manifest import SHIPPED, Encoder, load_manifest
from models.torch_engine import TorchEngine
from models.training import fit
from models.training.examples import lesson_of
from models.training.tuning import split_by_client
from models.windows import Packer, lines_of
from workflows import labelling, meeting
from workflows.bundled import bundled_sessions

SAID = {
    "why": "inquiring_subjective",
    "try": "invite_new_actions",
    "yes": "confirming",
    "no": "defending",
}


def conversation(seed):
    words = [
        np.random.default_rng([seed, n]).choice(list(SAID)[2 * (n % 2) :][:2]) for n in range(60)
    ]
    turns = (
        Turn(
            ("counselor", "client")[n % 2],
            str(word),
            sentences=(Sentence(0, len(word), review=Review(SAID[word])),),
        )
        for n, word in enumerate(words)
    )
    return Session(tuple(turns), client=f"client {seed % 5}")


SESSIONS = [conversation(seed) for seed in range(10)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Doctor", "Client", ";", *SAID]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vocabulary)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    shape = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
    }
    transformers.RobertaForMaskedLM(
        transformers.RobertaConfig(vocab_size=len(vocabulary), **shape)
    ).save_pretrained(folder)
    return folder


@pytest.fixture
def trained(command, base, tmp_path, monkeypatch):
    (file := tmp_path / "labelled.jsonl").write_text(
        "".join(native.to_line(s) + "\n" for s in SESSIONS)
    )
    code, out, _ = command(
        "train",
        file,
        "--base",
        base,
        "--epochs",
        25,
        "--learning-rate",
        0.01,
        "--mlm-epochs",
        1,
        "--mlm-weight",
        0.1,
    )
    assert code == 0
    return file, list(available_models())[1], out


def test_a_clinic_trains_compares_switches_and_goes_back(trained, command, workspace):
    file, folder, comparison = trained
    assert "| new | 120 | 1.000 |" in comparison
    assert "| current | 120 |" in comparison
    [scores] = json.loads(command("evaluate", file, "--model", folder, "--format", "json")[1])[
        "sets"
    ]
    assert scores["labels"]["defending"]["recall"] == 1
    assert scores["labels"]["answer"] == {"support": 0}

    labelling.activate(folder, workspace)
    session = labelling.label(
        with_sentences(Session((Turn("counselor", "try"), Turn("client", "no"))))
    )
    assert session.models == [load_manifest(folder).version]
    # Its stage head saw no data, so it gives none.
    assert session.turns[0].stage is None
    for reviewed in SESSIONS:
        workspace.add(reviewed)
    assert "| new | 120 | 1.000 |" in command("train", "--epochs", 1)[1]
    labelling.activate(SHIPPED, workspace)
    assert active_folder() == SHIPPED


RECIPE = """
name = "small"
trained_on = "Four words."
[teachers.wise]
base = '{base}'
shape = {{ layers = 2, adapted_layers = 2, rank = 4 }}
corpus = ["said-*"]
schedule = {{ epochs = 15, learning_rate = 0.01 }}
[encoders.any]
base = '{base}'
shape = {{ layers = 1, adapted_layers = 1, rank = 4 }}
corpus = ["said-*"]
teachers = ["wise"]
remixes = 2
schedule = {{ epochs = 12, learning_rate = 0.01, label_weight = 0.0 }}
reading = {{ toward_natural = 0.0, toward_common = 0.3 }}
[encoders.any.refining]
language = "en"
context = 8
corpus = {{ "sessions/read" = 1 }}
schedule = {{ epochs = 2, learning_rate = 0.001, top_layers = 1 }}
[reviewers.any]
corpus = {{ "sessions/read" = 1 }}
components = 8
sentences = [{{ epochs = 1, width = 8, dropout = 0.0, members = 1 }}]
turns = [{{ epochs = 30, width = 8, dropout = 0.0, members = 1, learning_rate = 0.02, components = 4 }}]
reading = {{ layers = [] }}
"""


def test_a_recipe_builds_encoders_and_a_reviewer(base, tmp_path, command):
    (file := tmp_path / "said-1.jsonl").write_text(
        "".join(native.to_line(s) + "\n" for s in SESSIONS)
    )
    (tmp_path / "sessions").mkdir()
    read = {
        "moments": [{"kind": "rupture", "first_turn": 0, "last_turn": 3}],
        "cues": [],
        "steps": [],
    }
    (tmp_path / "sessions" / "read.jsonl").write_text(
        "".join(json.dumps(native.to_record(s) | read) + "\n" for s in SESSIONS)
    )
    (recipe := tmp_path / "recipe.toml").write_text(RECIPE.format(base=base))
    out = tmp_path / "built"
    assert command("train", "--recipe", recipe, "--public", tmp_path, "--out", out)[0] == 0
    # The student saw no label in its first stage.
    [scores] = json.loads(command("evaluate", file, "--model", out, "--format", "json")[1])["sets"]
    assert scores["accuracy"] > 0.95
    [found] = Labeler(load_manifest(out)).label(conversation(11)).moments
    assert (found.kind, found.first_turn, found.is_likely) == ("rupture", 0, True)


def test_train_learns_from_pins_and_dismissals_alone(workspace, command, tmp_path):
    sessions = [x for x in bundled_sessions("demo") if x.language == "en"]
    session = next(x for x in sessions if x.moments and x.moments[0].is_likely)
    session = labelling.active_labeler().label(replace(session, invented=False), again=True)
    best, key = session.moments[0], workspace.add(session)[0]
    span, side = (best.first_turn, best.last_turn), SIDE_OF[best.kind]
    free = next(
        n
        for n in range(2, 99)
        if all(x.last_turn < n - 2 or x.first_turn > n + 4 for x in session.moments)
    )
    meeting.decide(workspace, key, session, "dismissed", span, side, best.kind)
    meeting.decide(workspace, key, session, "pinned", (free, free + 2), "concern", "rupture")
    code, said, _ = command("train", "--out", tmp_path / "new")
    assert (code, "learned from 2 pins and dismissals" in said) == (0, True)
    after = Labeler(load_manifest(tmp_path / "new")).label(session, again=True)
    dismissal, pin = workspace.session(key).meeting.decisions
    shown = [((x.first_turn, x.last_turn), SIDE_OF[x.kind]) for x in after.moments if x.is_likely]
    assert not any(dismissal.covers(*x) for x in shown)
    assert any(pin.covers(*x) for x in shown)
    assert [s.label for _, s in after.sentences()] == [s.label for _, s in session.sentences()]


def test_no_client_is_on_both_sides():
    split = split_by_client(SESSIONS, 0.4)
    assert len(split.held_out) == 4
    assert not {s.client for s in split.train} & {s.client for s in split.held_out}


def small_fit(base, out, report=lambda *_: None):
    spec = Encoder(str(base), None, 2, 1, rank=4)
    fit.fit(
        base,
        spec,
        [lesson_of(session) for session in SESSIONS],
        fit.Schedule(epochs=2),
        start_from=None,
        out=out,
        device="cpu",
        report=report,
    )
    return spec


def test_an_interrupted_run_ends_with_the_same_weights(base, tmp_path, monkeypatch):
    steps = []

    def interrupt_once(step, *_):
        steps.append(step)
        if steps == [1, 2, 3]:
            raise KeyboardInterrupt

    monkeypatch.setattr(fit, "_CHECKPOINT_SECONDS", 0)
    small_fit(base, tmp_path / "whole.safetensors")
    with pytest.raises(KeyboardInterrupt):
        small_fit(base, tmp_path / "resumed.safetensors", interrupt_once)
    small_fit(base, tmp_path / "resumed.safetensors", interrupt_once)
    assert steps == list(range(1, len(steps) + 1))
    assert (tmp_path / "whole.safetensors").read_bytes() == (
        tmp_path / "resumed.safetensors"
    ).read_bytes()


@pytest.mark.parametrize(("fits", "batch_size", "device"), [(2, 2, "mps"), (0, 1, "cpu")])
def test_out_of_memory_shrinks_the_batch_and_then_falls_back(
    base, tmp_path, fits, batch_size, device
):
    spec = small_fit(base, weights := tmp_path / "a.safetensors")
    engine = TorchEngine(base, spec, weights, "cpu")
    windows = Packer(base, 32, 4).pack([(turn.role, turn.text) for turn in SESSIONS[0].turns])[:8]
    expected, network = engine.run(windows), engine.network.read

    def small_gpu(batch):
        if len(batch) > fits:
            raise torch.OutOfMemoryError
        return network(batch)

    engine.network.read, engine.device, engine.batch_size = small_gpu, "mps", 8
    np.testing.assert_allclose(engine.run(windows), expected, atol=1e-4)
    assert (engine.batch_size, engine.device) == (batch_size, device)


needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")


@needs_cuda
def test_a_gpu_that_is_really_full_still_gives_the_labels(base, tmp_path):
    spec = small_fit(base, weights := tmp_path / "a.safetensors")
    windows = Packer(base, 256, 4).pack(lines_of(SESSIONS[0])) * 4000
    engine = TorchEngine(base, spec, weights, "cuda")
    expected = engine.run(windows[:1])
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        engine.batch_size = len(windows)
        np.testing.assert_allclose(engine.run(windows)[: len(expected)], expected, atol=0.05)
        assert engine.batch_size < len(windows)
        assert TorchEngine(base, spec, weights, "cuda").run(windows[:1]).shape == expected.shape
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@needs_cuda
def test_half_precision_on_a_gpu_agrees_with_the_cpu(base, tmp_path):
    spec = small_fit(base, weights := tmp_path / "a.safetensors")
    windows = Packer(base, 32, 4).pack([(turn.role, turn.text) for turn in SESSIONS[0].turns])
    gpu, cpu = (TorchEngine(base, spec, weights, device).run(windows) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(gpu, cpu, atol=0.05)
