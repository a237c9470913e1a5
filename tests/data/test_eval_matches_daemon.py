"""On real tours, `eval` gives the figures that the daemon's messages give."""
import json

from support import scoring
from support.striped_tours import read_rows, write_rows

LEFT_OUT = {"zone02", "zone05", "zone09"}


def test_eval_equals_the_daemons_messages(roomctl, program, data, tmp_path):
    store, model = data / "egocart", tmp_path / "store.model"
    taught = [{**row, "path": store / row["path"]} for row in read_rows(store / "tour4.csv")[::4]
              if row["room"] not in LEFT_OUT]
    roomctl("train", write_rows(tmp_path / "taught.csv", taught), "-o", model)
    tours = [store / "tour1.csv", store / "tour6.csv", data / "rtabmap-office" / "tour.csv"]

    found = json.loads(roomctl("eval", model, *tours, "--no-hints", "--json").stdout)

    for tour, reported in zip(tours, found["tours"], strict=True):
        messages = scoring.room_messages(program("roomd"), model, tour)
        labels = [row.get("room") for row in read_rows(tour)]
        scoring.assert_same_measures(reported, scoring.measures(messages, labels))
    assert None not in found["mean"].values()
    assert found["mean"]["trained_on"] == 0
