"""Programs that run beside a test, and the lines that they print."""
import os
import queue
import signal
import subprocess
import threading
import time

import pytest

from support.daemon import PATIENCE


class Background:
    """Keyword arguments are environment variables."""

    def __init__(self, *command, **variables):
        self.process = subprocess.Popen(
            list(map(str, command)), env={**os.environ, **variables}, text=True, bufsize=1,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.lines = queue.SimpleQueue()
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line)

    def line(self, start=""):
        """The next line that starts so."""
        deadline = time.monotonic() + PATIENCE
        while not (line := self.lines.get(timeout=PATIENCE)).startswith(start):
            assert time.monotonic() < deadline, f"no line starts with {start!r}"
        return line.strip()

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.send_signal(signal.SIGCONT)
        status = self.stop()
        self.reader.join()
        self.process.stdin.close()
        self.process.stdout.close()
        return status


@pytest.fixture
def start_process():
    started = []

    def start(*command, **variables):
        started.append(Background(*command, **variables))
        return started[-1]

    yield start
    statuses = [process.close() for process in reversed(started)]
    assert set(statuses) <= {0, -signal.SIGTERM, -signal.SIGKILL}
