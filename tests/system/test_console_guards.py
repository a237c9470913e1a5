"""Who may use the web console, and how much they may send. These need no daemon."""
import hashlib
import http.client
import json
import socket
import ssl
import subprocess

import pytest

EVERY_REQUEST = [("", None), ("main.js", None), ("api/state", None), ("api/frame", None),
                 ("api/taught", None), ("api/teach", {"room": "a"}), ("api/train", {}),
                 ("api/remove-room", {"room": "a"})]


@pytest.fixture
def console(start_console):
    return start_console()


@pytest.fixture
def own_certificate(private_folders):
    return private_folders / "state/roomd-console/certificate.pem"


def test_listens_on_loopback_with_a_new_token_each_time(console, start_console):
    assert (console.scheme, console.address) == ("http", "127.0.0.1")
    with open("/proc/net/tcp") as sockets:
        assert f" 0100007F:{console.port:04X} " in sockets.read()
    assert len(console.root.strip("/")) == 32
    assert start_console().root != console.root


def test_every_request_needs_the_token(console):
    token = console.root.strip("/")
    for wrong in ["", token[:-1] + "/", token[:-1] + "x/", token + "0/", f"x/{token}/"]:
        for path, body in EVERY_REQUEST:
            answer = console.request(f"/{wrong}{path}", body)
            assert answer.status == 403 and token.encode() not in answer.data
    assert console.request(f"/{token}").getheader("Location") == console.root
    assert console.api("state")["training"] == {"state": "idle"}


def test_host_must_name_this_machine(start_console):
    console = start_console("--host", "robot.example")
    assert console.url.startswith("http://robot.example:")
    console.address = "127.0.0.1"
    for host in ["localhost:1", "[::1]:8", "[::1]", "Robot.Example", socket.gethostname()]:
        assert console.request(headers={"Host": host}).status == 200, host
    for host in ["other.example", "127.0.0.1.other.example", "localhost:1@other.example", "",
                 "192.0.2.1", "robot.example.other.example", "[", "x" * 1000]:
        assert console.request(headers={"Host": host}).status == 403, host


def test_origin_must_be_the_page_itself(console):
    for origin in ["http://other.example", "null", f"https://{console.host}", "http://127.0.0.1:1",
                   f"http://{console.host}.other.example"]:
        for path, body in EVERY_REQUEST:
            assert console.request(path, body, {"Origin": origin}).status == 403
    own = {"Origin": f"http://{console.host}"}
    assert console.request("api/train-cancel", {}, own).status == 200


def test_the_page_may_load_nothing_from_elsewhere(console):
    answer = console.request()
    policy = dict(rule.split(None, 1)
                  for rule in answer.getheader("Content-Security-Policy").split(";"))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert answer.getheader("Cache-Control") == "no-store"


def test_only_its_own_files_and_actions_are_served(console):
    for path in ["../../etc/passwd", "api/", "api/train", "api/teach", "main.js/"]:
        assert console.request(path).status == 404
    for path in ["api/install", "api/reload", "api/state", "index.html"]:
        assert console.request(path, {}).status == 404


def test_malformed_and_large_requests_are_refused(console):
    for body in [b"[]", b"{", b'{"room": "\xff"}', b"[" * 4000]:
        assert console.request("api/teach", body).status == 400
    assert console.request("api/teach", b"", {"Content-Length": str(10 ** 12)}).status == 413
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        console.request("api/teach", iter([b" " * 1000] * 10))
    assert console.request(headers={"X-Filler": "x" * 33000}).status == 431
    assert console.request().status == 200


def test_says_when_there_is_no_daemon(start_console, tmp_path):
    console = start_console("--control", f"ipc://{tmp_path}/c", "--publish", f"ipc://{tmp_path}/p")
    answer = console.request("api/teach", {"room": "kitchen"})
    assert answer.status == 409 and b"roomd is not running" in answer.data
    state = console.api("state")
    assert "roomd is not running" in state["absence"] and "status" not in state


def test_makes_a_private_certificate_and_keeps_it(start_console, own_certificate):
    for _ in range(2):
        console = start_console("--tls")
        assert console.scheme == "https" and own_certificate.stat().st_mode & 0o077 == 0
        trust = ssl.create_default_context(cafile=own_certificate)
        assert console.request(tls=trust).status == 200
        with pytest.raises((ConnectionError, http.client.HTTPException)):
            console.request()
        served = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", console.port)))
        assert hashlib.sha256(served).digest().hex(":").upper() in console.stop()
    kept = own_certificate.read_text()
    start_console("--tls")
    assert own_certificate.read_text() == kept


@pytest.mark.parametrize("kind", ["ed25519", "ec -pkeyopt ec_paramgen_curve:P-256", "rsa:2048"])
def test_uses_a_given_certificate_only_with_its_own_key(start_console, roomctl, tmp_path, kind):
    for name in "ab":
        subprocess.run(["openssl", "req", "-x509", "-newkey", *kind.split(), "-nodes", "-subj",
                        "/CN=a", "-addext", "subjectAltName=IP:127.0.0.1", "-out", f"{name}.pem",
                        "-keyout", f"{name}.key"], cwd=tmp_path, check=True, capture_output=True)
    console = start_console("--cert", tmp_path / "a.pem", "--cert-key", tmp_path / "a.key")
    assert console.request(tls=ssl.create_default_context(cafile=tmp_path / "a.pem")).status == 200
    for key in ["b.key", "a.pem", "missing.key"]:
        refusal = roomctl("console", "--cert", "a.pem", "--cert-key", key, cwd=tmp_path, status=1,
                          timeout=30)
        assert key in refusal.stderr and not refusal.stdout


SET_UP_NETWORK = """
PATH=$PATH:/sbin
ip link add name near type veth peer name far
ip address add 192.0.2.7 dev near
for name in lo near far; do ip link set $name up; done
until ip link show near | grep -q 'state UP'; do sleep 0.05; done
exec "$@"
"""
IN_OWN_NETWORK = """
import json, ssl, sys
from support.console import Console
console = Console(sys.argv[2:])
answer = console.request(tls=ssl.create_default_context(cafile=sys.argv[1]))
console.stop()
print(json.dumps([console.scheme, console.address, answer.status]))
"""


@pytest.mark.parametrize("listen", ["0.0.0.0", "::", "192.0.2.7"])
def test_beyond_loopback_it_uses_tls(roomctl, top, own_certificate, listen):
    unshare = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    network = [*unshare, "sh", "-ec", SET_UP_NETWORK, "sh"]
    result = subprocess.run([*network, "/usr/bin/python3", "-c", IN_OWN_NETWORK, own_certificate,
                             *roomctl.command, "console", "--listen", listen],
                            cwd=top / "tests", stdout=subprocess.PIPE, check=True, timeout=120)
    assert json.loads(result.stdout) == ["https", "192.0.2.7", 200]


def test_wrong_options_are_explained(console, roomctl):
    assert "--port" in roomctl("console", "--port", console.port, status=1).stderr
    assert "IP address" in roomctl("console", "--listen", "robot:80", status=2).stderr
    assert "--cert" in roomctl("console", "--cert-key", "a.key", status=2).stderr
    assert "nonsense" in roomctl("console", "--control", "nonsense", status=1).stderr


@pytest.mark.parametrize("name", ["roomd", "roomctl"])
def test_other_programs_do_not_load_its_libraries(build, name):
    loaded = subprocess.run(["ldd", build / name], capture_output=True, text=True).stdout
    assert "libzmq" in loaded and "microhttpd" not in loaded and "gnutls" not in loaded
