import pytest

from ccc_core.rollout.lineup import Lineup
from tests.stream.serve.servers import KEYS, Api, FullScorer, serve_in_thread, serve_process


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One process with the built-in model, for every test that leaves it as it was."""
    folder = tmp_path_factory.mktemp("serve")
    (folder / "keys").write_bytes("\r\n".join([*KEYS, ""]).encode("utf-8-sig"))
    settings = {"log_level": "debug", "serve_drop_unknown_attributes": "true"}
    with serve_process(folder, api_keys_file=folder / "keys", **settings) as service:
        yield service


@pytest.fixture(scope="session")
def real(server):
    return Api(server.port, KEYS[0])


@pytest.fixture(scope="module")
def api():
    with serve_in_thread(Lineup(FullScorer())) as api:
        yield api
