"""roomctl's metrics, as Prometheus's own checker reads them."""
import subprocess


def test_promtool_accepts_the_metrics(start_robot, roomctl, tmp_path):
    (tmp_path / "conf").write_text('robot = Küche\\"1\n')
    robot = start_robot("--config", tmp_path / "conf", hints=True)
    robot.drive(0, 5)
    metrics = roomctl("status", "--prometheus").stdout
    for text, is_good in [(metrics, True), (metrics.replace('\\"', '"'), False)]:
        check = subprocess.run(["promtool", "check", "metrics"], input=text, text=True,
                               capture_output=True)
        assert (check.returncode == 0) == is_good, check.stderr
