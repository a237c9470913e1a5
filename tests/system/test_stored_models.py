"""Models in every released format still open and work. They were trained on sim:frames=260."""
import json
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "stored"


@pytest.mark.parametrize("name", ["format-1-default.model", "format-1-paper.model"])
def test_a_stored_model_knows_its_rooms(roomctl, name):
    found = json.loads(roomctl("eval", STORED / name, "sim:frames=260", "--no-hints",
                               "--json").stdout)["mean"]
    assert found["taught"] == 260 and found["raw_right"] > 0.8
