"""The records for roomctl on standard output: a line of JSON each, and after a picture its bytes.

cli/import/importer.c reads them.
"""
import json
import sys
from typing import Any


class Refusal(Exception):
    """Its text is for the user."""


def send(record: dict[str, Any], attachment: Any = b"") -> None:
    text = json.dumps(record, ensure_ascii=False, allow_nan=False)
    # A path may not be UTF-8, which JSON must be.
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    sys.stdout.buffer.write(attachment)


def note(text: str) -> None:
    send({"note": text})
    sys.stdout.buffer.flush()
