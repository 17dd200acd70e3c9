"""E2B's control plane, file API and code API on loopback. Code really runs, under Landlock and seccomp.

with E2BStandIn(tmp_path) as cloud:
    E2BSandbox(cloud.api_key, "owner", api_url=cloud.url, sandbox_url=cloud.url)
"""

import gzip
import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, unquote

import psutil
from flask import Flask, abort, make_response, request
from werkzeug.serving import WSGIRequestHandler, make_server

from agent.sandbox.interpreter import GUEST

# Stands for the template's notebook kernel. It may start processes, but has only its home and no sockets.
KERNEL = """
import contextlib, io, json, os, runpy, sys
landlock, seccomp = map(runpy.run_path, sys.argv[1:])
system = ["/usr", "/lib", "/lib64", "/bin", "/etc", "/proc", "/sys", "/dev/urandom"]
landlock["restrict"]([*system, sys.prefix, sys.base_prefix], [os.getcwd(), os.devnull])
rules = seccomp["SyscallFilter"](seccomp["ALLOW"])
rules.add_rule(seccomp["ERRNO"](1), "socket")
rules.load()
names = {}
for line in sys.stdin:
    printed, lines = io.StringIO(), []
    try:
        with contextlib.redirect_stdout(printed):
            exec(json.loads(line), names)
    except Exception as error:
        lines = [dict(type="error", name=type(error).__name__, value=str(error), traceback="")]
    print(json.dumps([dict(type="stdout", text=printed.getvalue(), timestamp=0), *lines]), flush=True)
"""


class Machine:
    def __init__(self, home, python, settings):
        self.id, self.home, self.settings = home.name, home, settings
        self.token, self.traffic_token = uuid.uuid4().hex, uuid.uuid4().hex
        self.created = time.monotonic()
        self.ends = self.created + settings.get("timeout", 300)
        self.turn = threading.Lock()
        home.mkdir(parents=True)
        self.kernel = subprocess.Popen(
            [python, "-I", "-c", KERNEL, str(GUEST / "landlock.py"), find_spec("pyseccomp").origin],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=home,
            env={"HOME": str(home)},
            start_new_session=True,
        )

    def execute(self, code):
        with self.turn, suppress(OSError, ValueError):
            print(json.dumps(code), file=self.kernel.stdin, flush=True)
            return json.loads(self.kernel.stdout.readline())
        return [{"type": "error", "name": "ContextRestarting", "value": "", "traceback": ""}]

    def processes(self):
        """The kernel and all that it started."""
        with suppress(psutil.Error):
            kernel = psutil.Process(self.kernel.pid)
            return [kernel, *kernel.children(recursive=True)]
        return []

    def stop(self):
        for process in self.processes():
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        with self.turn, suppress(OSError), self.kernel:
            pass

    def describe(self):
        return {"templateID": self.settings["templateID"], "sandboxID": self.id, "clientID": "client"} | {
            "envdVersion": "0.6.4",
            "envdAccessToken": self.token,
            "trafficAccessToken": self.traffic_token,
        }


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class E2BStandIn:
    api_key = "e2b_" + "0" * 40

    def __init__(self, folder: Path, python=sys.executable, max_running=20):
        self.running: dict[str, Machine] = {}
        self.created: list[Machine] = []
        self.uploads: list[str] = []
        self.peak = 0
        self.refuse = None  # the status that every control call gets, until this is None again
        self._folder, self._python, self._max_running = folder, python, max_running
        self._lock = threading.Lock()
        app = Flask(__name__)
        app.before_request(self._admit)
        for method, path, handler in (
            ("POST", "/v2/sandboxes", self._create),
            ("GET", "/v2/sandboxes", self._list),
            ("DELETE", "/sandboxes/<name>", self._kill),
            ("POST", "/sandboxes/<name>/timeout", self._extend),
            ("GET", "/health", self._health),
            ("POST", "/files", self._write),
            ("GET", "/files", self._read),
            ("POST", "/execute", self._execute),
        ):
            app.add_url_rule(path, view_func=handler, methods=[method])
        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self.expire()

    def expire(self):
        """Ends every sandbox, as their time running out would."""
        for name in list(self.running):
            self._end(name)

    def _end(self, name):
        if machine := self.running.pop(name, None):
            machine.stop()
        return machine

    def _admit(self):
        request.get_data(parse_form_data=False)
        for name, machine in list(self.running.items()):
            if time.monotonic() > machine.ends:
                self._end(name)
        if "sandboxes" not in request.path:
            return
        if request.headers.get("X-API-Key") != self.api_key:
            _fail(401, "Invalid API key")
        if self.refuse == 500:
            abort(make_response("<html>Internal error</html>", 500))
        if self.refuse:
            _fail(self.refuse, "Refused")

    def _create(self):
        with self._lock:
            if len(self.running) >= self._max_running:
                _fail(429, "You have reached the maximum number of concurrent sandboxes")
            if request.json["templateID"] != "code-interpreter-v1":
                _fail(404, "Template not found")
            machine = Machine(self._folder / uuid.uuid4().hex[:12], self._python, request.json)
            self.running[machine.id] = machine
            self.created.append(machine)
            self.peak = max(self.peak, len(self.running))
        return machine.describe(), 201

    def _list(self):
        wanted = {unquote(k): unquote(v) for k, v in parse_qsl(request.args.get("metadata", ""))}
        times = {"startedAt": "2026-01-01T00:00:00Z", "endAt": "2026-01-01T01:00:00Z", "expiresAt": None}
        size = {"cpuCount": 2, "memoryMB": 2048, "diskSizeMB": 1024, "pausedRetentionSeconds": None}
        return [
            machine.describe() | times | size | {"state": "running", "metadata": machine.settings["metadata"]}
            for machine in list(self.running.values())
            if wanted.items() <= machine.settings["metadata"].items()
        ]

    def _kill(self, name):
        return ("", 204) if self._end(name) else _fail(404, "Sandbox not found")

    def _extend(self, name):
        machine = self.running.get(name) or _fail(404, "Sandbox not found")
        machine.ends = time.monotonic() + request.json["timeout"]
        return "", 204

    def _machine(self):
        machine = self.running.get(request.headers.get("E2b-Sandbox-Id"))
        if machine is None:
            _fail(502, "The sandbox was not found")
        if request.headers.get("X-Access-Token") != machine.token:
            _fail(401, "Invalid access token")
        return machine

    def _health(self):
        self._machine()
        return "", 204

    def _path(self):
        home = self._machine().home
        path = (home / request.args["path"]).resolve()
        return path if path.is_relative_to(home.resolve()) else _fail(400, "Outside the sandbox")

    def _write(self):
        path = self._path()
        data = request.files["file"].read() if request.files else request.get_data()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.decompress(data) if request.content_encoding == "gzip" else data)
        self.uploads.append(request.args["path"])
        return [{"name": path.name, "type": "file", "path": str(path)}]

    def _read(self):
        path = self._path()
        return path.read_bytes() if path.is_file() else _fail(404, "The path does not exist")

    def _execute(self):
        machine = self._machine()
        if request.headers.get("E2B-Traffic-Access-Token") != machine.traffic_token:
            _fail(403, "Public traffic is off")
        lines = [{"type": "keepalive"}, *machine.execute(request.json["code"]), {"type": "end_of_execution"}]
        return "".join(json.dumps(line) + "\n" for line in lines)


def _fail(status, message):
    abort(make_response({"code": status, "message": message}, status))
