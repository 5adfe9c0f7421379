"""The first download, against a hub on loopback, and the checks on what it brings."""

import shutil
import threading

import pytest
from huggingface_hub import constants

from benchmarks.dashboard import free_port
from data.errors import DamagedDownload, ModelError
from models import bases, checksums
from models.labeler import Labeler
from models.manifest import SHIPPED, load_manifest
from tests.support.hub import BASE, PAUSE_AT, Hub, serving
from tests.support.sessions import RELEASED


class Cancelled(Exception):
    pass


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    def point(url):
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants,
            "HUGGINGFACE_CO_URL_TEMPLATE",
            url + "/{repo_id}/resolve/{revision}/{filename}",
        )

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    return point


@pytest.fixture
def hub(point_at):
    with serving(Hub()) as running:
        point_at(running.url)
        yield running


def test_progress_comes_in_the_callers_thread_and_a_stopped_download_goes_on(hub):
    threads = set()

    def stop_part_way(_doing, share):
        threads.add(threading.current_thread())
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        bases.fetch_base(BASE, progress=stop_part_way)
    assert (threads, bases.find_base(BASE)) == ({threading.current_thread()}, None)
    folder = bases.fetch_base(BASE)
    assert (folder / bases.WEIGHTS).read_bytes() == hub.files[bases.WEIGHTS]
    assert hub.starts[0] == 0 < PAUSE_AT / 2 < hub.starts[1]
    assert bases.find_base(BASE) == folder


@pytest.mark.parametrize(
    ("status", "cause"),
    [(403, "refused access .HTTP 403"), (404, "does not have it"), (503, "busy")],
)
def test_a_refusal_names_its_cause(hub, status, cause):
    hub.status = status
    with pytest.raises(ModelError, match=cause):
        bases.fetch_base(BASE)


def test_no_network_names_the_mirror_setting(point_at):
    point_at(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ModelError, match=r"no connection to 127.0.0.1.*HF_ENDPOINT"):
        bases.fetch_base(BASE)


def test_a_bad_certificate_is_named(point_at, tmp_path):
    (hub := Hub()).use_untrusted_certificate(tmp_path)
    point_at(hub.url)
    with serving(hub), pytest.raises(ModelError, match=r"certificate of 127.0.0.1 is not trusted"):
        bases.fetch_base(BASE)


def test_a_full_disk_is_named(hub):
    resource = pytest.importorskip("resource")
    allowed = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (PAUSE_AT, allowed[1]))
    try:
        with pytest.raises(ModelError, match=r"disk that holds .* is full"):
            bases.fetch_base(BASE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, allowed)


def test_a_file_that_arrives_damaged_is_not_kept(hub):
    hub.is_corrupting = True
    with pytest.raises(ModelError, match="arrived damaged"):
        bases.fetch_base(BASE)
    hub.is_corrupting = False
    assert (bases.fetch_base(BASE) / bases.WEIGHTS).read_bytes() == hub.files[bases.WEIGHTS]


def test_a_file_damaged_later_is_refused_and_can_be_fetched_again(hub, monkeypatch):
    weights = bases.fetch_base(BASE) / bases.WEIGHTS
    Labeler(load_manifest(RELEASED / "model")).load("any")
    with monkeypatch.context() as unchanged:
        unchanged.setattr(checksums, "digest_of", None)
        bases.fetch_base(BASE)
    with weights.open("r+b") as file:
        file.seek(20_000)
        file.write(bytes(2**20))
    with pytest.raises(DamagedDownload, match=r"model\.safetensors"):
        Labeler(load_manifest(RELEASED / "model")).load("any")
    assert (bases.fetch_base(BASE, mend=True) / bases.WEIGHTS).read_bytes() == hub.files[
        bases.WEIGHTS
    ]


def test_a_supplied_copy_of_a_shipped_base_is_checked_too(tmp_path, monkeypatch):
    spec = load_manifest(SHIPPED).encoders["en"]
    cached, copy = bases.fetch_base(spec.base, spec.revision), tmp_path / "roberta-base"
    copy.mkdir()
    for file in bases.FILES:
        (copy / file).symlink_to(cached / file)
    (copy / "tokenizer.json").unlink()
    (copy / "tokenizer.json").write_bytes(
        (cached / "tokenizer.json").read_bytes().replace(b'"the"', b'"teh"')
    )
    monkeypatch.setenv("COUNSELSCOPE_BASE_DIR", str(tmp_path))
    with pytest.raises(ModelError, match=r"tokenizer\.json is damaged"):
        bases.fetch_base(spec.base, spec.revision)


def test_a_truncated_tokenizer_and_a_binary_choice_are_named(
    command, tiny_model, home, tmp_path, monkeypatch
):
    (file := tmp_path / "a.txt").write_text("T: why\nC: no")
    copy = shutil.copytree(RELEASED / "bases", tmp_path / "bases") / "tiny-base" / "tokenizer.json"
    copy.write_bytes(copy.read_bytes()[:200])
    monkeypatch.setenv("COUNSELSCOPE_BASE_DIR", str(tmp_path / "bases"))
    code, _, message = command("label", file)
    assert (code, "tokenizer.json is damaged" in message) == (2, True)
    (home / "active-model.txt").write_bytes(bytes(range(256)))
    code, _, message = command("label", file)
    assert (code, "active-model.txt is damaged" in message) == (2, True)
