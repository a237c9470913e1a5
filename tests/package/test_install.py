"""make install and make uninstall, from a git clone of the last commit."""
import os
import re
import subprocess

import pytest


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=900,
                          **options).stdout


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@pytest.fixture(scope="module")
def clone(top, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", "--depth=1", top.as_uri(), folder)
    return folder


@pytest.fixture
def make(clone):
    return lambda *arguments: run("make", "-s", f"-j{os.cpu_count()}", *arguments, cwd=clone)


@pytest.fixture
def prefix(make, tmp_path):
    make("install", f"PREFIX={tmp_path}/opt")
    return tmp_path / "opt"


def test_it_trains_and_publishes_with_the_clone_gone(prefix, clone, top):
    away = clone.rename(clone.with_name("away"))
    try:
        output = run(top / "tests/package/first-run", env={"PATH": f"{prefix}/bin:/usr/bin:/bin"})
    finally:
        away.rename(clone)
    assert "kitchen" in output and "<title>roomd</title>" in output


def test_units_name_the_installed_files(prefix):
    units = "".join(path.read_text() for path in prefix.glob("lib/systemd/system/*.service"))
    paths = re.findall(r"(?:^Exec\w+=|^EnvironmentFile=-|--config )(\S+)", units, re.MULTILINE)
    assert len(paths) >= 3
    assert all(path.startswith(str(prefix)) and os.path.isfile(path.replace("%i", "roomd"))
               for path in paths)


def test_uninstall_removes_all_but_an_edited_configuration(make, prefix):
    configuration = prefix / "etc/roomd/roomd.conf"
    configuration.write_text("[camera]\nfps = 2\n")
    make("install", f"PREFIX={prefix}")
    make("uninstall", f"PREFIX={prefix}")
    assert files_under(prefix) == ["etc/roomd/roomd.conf"]
    assert configuration.read_text() == "[camera]\nfps = 2\n"


def test_a_staged_install_does_not_mention_the_stage(make, tmp_path):
    make("install", f"DESTDIR={tmp_path}")
    files = files_under(tmp_path)
    assert {"usr/local/bin/roomd", "etc/roomd/roomd.conf"} <= set(files)
    assert not [name for name in files if bytes(tmp_path) in (tmp_path / name).read_bytes()]
    make("uninstall", f"DESTDIR={tmp_path}")
    assert not list(tmp_path.rglob("*room*"))


def test_every_option_has_a_manual_entry_and_completes(prefix):
    def completions(*words):
        script = (f"source {prefix}/share/bash-completion/completions/roomctl; COMP_WORDS=(\"$@\");"
                  'COMP_CWORD=$(($# - 1)); _roomd_complete "$1" "${@: -1}"; echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script, "bash", *words, cwd=prefix / "bin").split()

    commands = completions("./roomctl", "")
    assert {"train", "console", "teach", "locate", "import", "backup"} <= set(commands)
    for words in [["./roomd"], ["./roomd-ros2"], *(["./roomctl", command] for command in commands)]:
        options = completions(*words, "--")
        usage = run(*words, "--help", cwd=prefix / "bin").split("Options:")[1]
        assert options == re.findall(r"^ {2,6}(?:-., )?(--[\w-]+)", usage, re.MULTILINE)
        manual = run("man", "-l", prefix / f"share/man/man1/{'-'.join(words)[2:]}.1")
        assert all(option in manual for option in options)
