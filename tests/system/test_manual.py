"""The manual's links lead somewhere, and its commands take the options that it shows."""
import functools
import re

from support.manual import broken_links, links, pages


def test_every_link_leads_somewhere(top):
    assert not broken_links(top)


def test_the_readme_lists_every_page(top):
    assert not set(top.glob("docs/*.md")) - {file for file, _ in links(top / "README.md")}


def test_every_option_shown_exists(top, program):
    @functools.cache
    def options(command):
        name, *words = command.split()
        return re.findall(r"--[a-z-]+", program(name)(*words, "--help").stdout)

    shown = [(page.name, command, option) for page in pages(top)
             for command, rest in re.findall(r"(?:^|[`/])(roomctl [a-z]+|roomd) ([^`\n#|&]*)",
                                             page.read_text(), re.M)
             for option in re.findall(r"--[a-z-]+", rest)]
    assert shown
    assert not [(page, command, option) for page, command, option in shown
                if option not in options(command)]
