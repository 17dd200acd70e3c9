import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from urllib.request import Request, urlopen

import pytest

from agent.errors import SetupError
from bot.dashboard import server
from bot.dashboard.streams import MAX_STREAMS, Streams
from bot.settings import Settings
from tests.bot.dashboard.process import DashboardProcess


@pytest.mark.parametrize(
    ("listening", "header", "status"),
    [
        ("127.0.0.1", "127.0.0.1:8765", 200),
        ("127.0.0.1", "LOCALHOST:9000", 200),
        ("::1", "[::1]:8765", 200),
        ("127.0.0.1", "localhost.example", 403),
        ("127.0.0.1", "192.0.2.1", 403),
        ("127.0.0.1", "", 403),
        ("0.0.0.0", "192.0.2.1:8765", 200),
        ("0.0.0.0", "other.example", 403),
        ("bot.example", "bot.example:8765", 200),
    ],
)
def test_the_host_header_is_checked(connect, listening, header, status):
    headers = {"Host": header, "Authorization": "Bearer secret"}
    assert connect(listening, "secret").get("/", headers=headers).status_code == status


@pytest.mark.parametrize("address", ["/", "/events", "/runs/1", "/runs/1/tasks/1/attempts/1/charts/0.png"])
def test_a_token_guards_every_address(connect, address):
    client = connect(token="合言葉")
    assert client.get(address).status_code == 401
    assert client.get(address, auth=("anyone", "wrong")).status_code == 401
    assert client.get(address, auth=("anyone", "合言葉")).status_code in (200, 404)


def test_nothing_can_be_posted_and_nothing_foreign_loaded(client):
    assert client.post("/").status_code == 405
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_another_address_needs_a_token_and_a_busy_port_is_named(monkeypatch):
    monkeypatch.setattr(server, "configure_logs", lambda settings: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SetupError, match="THREADSHEET_DASHBOARD_TOKEN"):
            server.serve_dashboard(Settings(), "0.0.0.0", port)
        with pytest.raises(SetupError, match=f"port {port}: Address already in use"):
            server.serve_dashboard(Settings(), "127.0.0.1", port)


def test_a_stream_gives_its_place_back():
    streams, versions = Streams(limit=1), iter("abcdef")

    def follow():
        return streams.follow(versions.__next__, "", has_left=lambda: False)

    first = follow()
    next(first)
    assert len(list(follow())) == 2
    first.close()
    second = follow()
    assert [next(second) for _ in range(3)][1:] == ["id: b\ndata: b\n\n", "id: c\ndata: c\n\n"]


def test_open_streams_hold_up_neither_pages_nor_ctrl_c(tmp_path):
    with DashboardProcess(tmp_path, dashboard_token="secret") as dashboard, ExitStack() as stack:

        def get(path):
            request = Request(dashboard.url + path, headers={"Authorization": "Bearer secret"})
            return stack.enter_context(urlopen(request, timeout=30))

        for _ in range(2 * MAX_STREAMS):
            assert get("events").readline().startswith(b"retry:")
        assert b"No runs yet" in get("").read()
        assert dashboard.stop(signal.SIGINT) == 0
    assert not list(tmp_path.iterdir())


def test_it_loads_no_other_front_and_nothing_heavy():
    code = "import sys, bot.dashboard.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"bot.slack", "bot.terminal", "pandas", "numpy", "matplotlib"}
