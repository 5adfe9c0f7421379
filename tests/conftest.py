import os
import secrets
import shutil

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from data.store import opening
from tests.support import postgres
from tests.support.sessions import RELEASED
from workflows.workspace import own_workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def compiled_models(tmp_path_factory):
    """Shared by all tests' data folders, so that the shipped model is compiled once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, compiled_models):
    folder = tmp_path / "home"
    folder.mkdir()
    if os.name != "nt":
        (folder / "cache").symlink_to(compiled_models)
    monkeypatch.setenv("COUNSELSCOPE_HOME", str(folder))
    monkeypatch.delenv("COUNSELSCOPE_DATABASE_URL", raising=False)
    yield folder
    while opening._open:
        opening._open.popitem()[1].database.engine.dispose()


@pytest.fixture(scope="session")
def postgres_server():
    if postgres.programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    server = postgres.Server()
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture
def postgres_url(postgres_server):
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgres_server.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return postgres_server.url(name)


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("COUNSELSCOPE_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return request.param


@pytest.fixture
def tiny_model(home, monkeypatch):
    """In place of the shipped one, in this process and in those that it starts."""
    (home / "active-model.txt").write_text(str(RELEASED / "model"), encoding="utf-8")
    monkeypatch.setenv("COUNSELSCOPE_BASE_DIR", str(RELEASED / "bases"))


@pytest.fixture
def workspace():
    return own_workspace()


@pytest.fixture
def command(capsysbinary, monkeypatch):
    """Runs `counselscope` in this process, and gives its exit code, output and messages."""
    from cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["counselscope", *map(str, arguments)])
        monkeypatch.setattr("cli.main.withhold_error_messages", lambda: None)
        with pytest.raises(SystemExit) as end:
            main()
        captured = capsysbinary.readouterr()
        return end.value.code, captured.out.decode(), captured.err.decode()

    return run
