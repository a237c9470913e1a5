"""Starts roomctl console, and speaks HTTP to it."""
import http.client
import json
import signal
import subprocess
from urllib.parse import urlsplit

import pytest


class Console:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        parts = urlsplit(self.url)
        self.scheme, self.host, self.port = parts.scheme, parts.netloc, parts.port
        self.address, self.root = parts.hostname, parts.path

    def request(self, path="", body=None, headers=(), tls=None, method=None):
        """A relative `path` follows the token. A body makes it a POST. The answer has `data`."""
        connection = (http.client.HTTPSConnection(self.address, self.port, timeout=60, context=tls)
                      if tls else http.client.HTTPConnection(self.address, self.port, timeout=60))
        try:
            connection.request(method or ("GET" if body is None else "POST"),
                               path if path.startswith("/") else self.root + path,
                               json.dumps(body) if isinstance(body, dict) else body, dict(headers))
            answer = connection.getresponse()
            answer.data = answer.read()
            return answer
        finally:
            connection.close()

    def api(self, name, body=None):
        answer = self.request(f"api/{name}", body)
        assert answer.status == 200, answer.data
        return json.loads(answer.data)

    def stop(self):
        """Returns what it wrote to standard error."""
        self.process.send_signal(signal.SIGTERM)
        errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, errors
        return errors


@pytest.fixture
def start_console(roomctl):
    started = []

    def start(*arguments):
        started.append(Console([*roomctl.command, "console", "--port", "0", *map(str, arguments)]))
        return started[-1]

    yield start
    for console in started:
        if console.process.returncode is None:
            console.stop()
