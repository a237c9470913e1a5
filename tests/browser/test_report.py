"""The reports of eval and experiment, opened as files."""
import pytest

from support.striped_tours import SIZE, read_rows, write_rows, write_tour

ROOMS = ["<b>Küche</b>", "Tom's \"den\" &amp; co", "</title></svg><script>oops()</script>"]


@pytest.fixture(scope="module")
def tours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tours")
    return write_tour(folder / "<u>taught.csv", ROOMS), write_tour(folder / "b.csv", ROOMS, seed=2)


def open_report(page, path):
    page.driver.get(path.as_uri())
    assert not page.all("b, u, script, link, iframe")
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.driver.get_log("browser") == []


def drawn_texts(page, section):
    return {each.get_attribute("textContent") for each in page.all(f"{section} svg text")}


def test_the_report_shows_every_part_and_keeps_names_as_text(roomctl, page, tours, tmp_path):
    model, report = tmp_path / "<u>.model", tmp_path / "report.html"
    roomctl("train", tours[0], "--size", SIZE, "-o", model)
    rows = [{**row, "x": index, "y": index % 7, "heading": 0}
            for index, row in enumerate(read_rows(tours[1]))]
    rows[20:32] = [{**row, "room": ROOMS[0]} for row in rows[20:32]]
    tour = write_rows(tmp_path / "<u>mislabelled.csv", rows)
    roomctl("eval", model, tour, "--no-hints", "--report", report)

    open_report(page, report)

    assert page.texts("#advice li strong") == [ROOMS[0]]
    assert sorted(page.texts("#rooms tbody th")) == sorted(ROOMS)
    assert f"{ROOMS[0]} taken for {ROOMS[1]}" in page.texts("#mistakes figcaption")[0]
    assert page.all("#mistakes img")[0].get_property("naturalWidth") > 100
    for section in ["#confusion", "#timeline", "#map"]:
        assert ROOMS[0] in drawn_texts(page, section)
    assert page.all("#timeline .wrong")[0].size["height"] > 5
    assert "<u>mislabelled.csv" in page.text("#measures")
    for panel in ["#map figure:first-child", "#map figure:last-child"]:
        assert ROOMS[0] in drawn_texts(page, panel)
    page.check_layout("report")
    assert all(0 <= cell.rect["x"] <= 390 - cell.rect["width"] and cell.is_displayed()
               for cell in page.all("#rooms tbody td:not(:empty)") if cell.text)
    headings, figures = ([cell.rect["x"] for cell in page.all(f"#rooms {row} > *")[1:6]]
                         for row in ["thead tr", "tbody tr:first-child"])
    assert figures == headings
    assert ROOMS[1] in page.text("#rooms td.text")


def test_the_report_draws_each_floor_and_keeps_long_names_apart(roomctl, page, tours, tmp_path):
    names = dict(zip(ROOMS, [f"The long corridor by the lifts, {end}" for end in
                             ["east", "west", "south"]]))
    rows = [{**row, "room": names[row["room"]], "x": index, "y": 5 * (index // 20), "heading": 0,
             "map": "<b>cellar" if index < 40 else "attic"}
            for index, row in enumerate(read_rows(tours[1]))]
    model, report = tmp_path / "m", tmp_path / "report.html"
    roomctl("train", tours[0], "--size", SIZE, "-o", model)
    roomctl("eval", model, write_rows(tmp_path / "floors.csv", rows), "--report", report)
    open_report(page, report)
    assert page.texts("#map h3")[::2] == ["True rooms: <b>cellar", "True rooms: attic"]
    endings = {text.split()[-1] for text in drawn_texts(page, "#map")}
    assert endings == {"m", "east", "west", "south"}


def test_the_report_draws_the_hints_curve(roomctl, page, tours, tmp_path):
    model, report = tmp_path / "m", tmp_path / "report.html"
    roomctl("train", tours[0], "--recipe", "crl", "-o", model)
    roomctl("eval", model, "sim:frames=130", "sim:frames=130,seed=2", "--report", report)
    open_report(page, report)
    assert {"Precision", "Recall"} <= drawn_texts(page, "#hints")
    assert page.all("#hints polyline")[0].size["width"] > 20


def test_the_report_draws_the_published_poses(roomctl, page, sim_model, tmp_path):
    report = tmp_path / "report.html"
    roomctl("eval", sim_model, "sim:seed=2,odometry=on,kidnap=200", "--report", report)
    open_report(page, report)
    assert "Located" in page.text(".tiles") and "Median error" in page.text("#measures")
    assert page.texts("#map h3")[-1] == "Published poses"
    poses, route = (page.box(f"#map figure:last-child path.{kind}") for kind in ["right", "dots"])
    assert poses["width"] == pytest.approx(route["width"], rel=0.2) and poses["width"] > 100
    page.check_layout("pose-report")


def test_a_hundred_rooms_and_a_long_tour_stay_small(roomctl, page, tours, tmp_path):
    views = [row["path"] for row in read_rows(tours[0])]
    rows = [{"path": views[index % 60], "room": f"Room {index // 50 % 100}", "x": index % 97,
             "y": index % 89} for index in range(10000)]
    model, report = tmp_path / "m", tmp_path / "report.html"
    roomctl("train", write_rows(tmp_path / "few.csv", rows[:5000:25]), "--recipe", "crl", "--size",
            SIZE, "-o", model)
    tour = write_rows(tmp_path / "long.csv", rows)
    roomctl("eval", model, tour, "--no-hints", "--report", report)
    open_report(page, report)
    assert report.stat().st_size < 1 << 20
    assert {f"Room {number}" for number in range(100)} <= drawn_texts(page, "#confusion")
    page.check_layout("large-report")


def test_an_experiment_draws_the_papers_figures(roomctl, page, tours, tmp_path):
    report = tmp_path / "curves.html"
    roomctl("experiment", "video-vs-video", *tours, "--size", SIZE, "--repeats", 2,
            "--report", report)
    open_report(page, report)
    assert [len(figure.find_elements("tag name", "circle")) for figure in page.all("figure")] == [
        18, 18, 18, 36]
    assert "<u>taught.csv" in page.text("#pairs")
    page.check_layout("curves")
