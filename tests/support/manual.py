"""The pages of the manual under a folder, and their links."""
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


def broken_links(top):
    return [f"{page.name}: {file.name}#{anchor}"
            for page in pages(top) for file, anchor in links(page)
            if not file.exists() or anchor and anchor not in anchors(file)]
