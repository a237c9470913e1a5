"""The manual's links lead somewhere, and its commands take the options that it shows."""
import functools
import re


def pages(top):
    return [*top.glob("*.md"), *top.glob("docs/*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def links(page):
    """Each link within the project, as a file and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def test_every_link_leads_somewhere(top):
    assert not [f"{page.name}: {file.name}#{anchor}"
                for page in pages(top) for file, anchor in links(page)
                if not file.exists() or anchor and anchor not in anchors(file)]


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
