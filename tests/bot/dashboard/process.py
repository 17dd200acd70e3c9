"""`threadsheet dashboard` as a process."""

import signal
import subprocess
from urllib.parse import urlsplit

from tests.bots import THREADSHEET, environment


class DashboardProcess:
    """It comes back on the same port when started again."""

    def __init__(self, folder, **settings):
        self._folder, self._env = folder, environment(folder, **settings)
        self.port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def start(self):
        command = [THREADSHEET, "dashboard", "--port", str(self.port)]
        self._process = subprocess.Popen(
            command, cwd=self._folder, env=self._env, stdout=subprocess.PIPE, text=True
        )
        self.url = self._process.stdout.readline().split()[1]
        self.port = urlsplit(self.url).port

    def stop(self, number=signal.SIGTERM):
        self._process.send_signal(number)
        self._process.communicate(timeout=30)
        return self._process.returncode
