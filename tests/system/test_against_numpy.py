"""Kernel PCA and tangent whitening, worked out again in numpy from the same histograms."""
import numpy as np
import pytest

TAUGHT, OTHER = "sim:frames=130", "sim:seed=2,frames=40"
DIMENSIONS, BINS = 20, 21 * 30


def chi2(a, b):
    a, b = a[:, None], b[None]
    return (2 * a * b / np.maximum(a + b, 1e-30)).sum(axis=2)


def hellinger(a, b, landmarks):
    centre = np.sqrt(landmarks).mean(axis=0)
    return (np.sqrt(a) - centre) @ (np.sqrt(b) - centre).T


def stages(program, model, tour):
    output = program("tests/tools/show_stages")(model, tour, text=False).stdout
    rows = np.frombuffer(output, np.float32).reshape(-1, 4 * BINS + DIMENSIONS).astype(float)
    return dict(zip(["whole", "left", "centre", "right", "embedding"],
                    np.split(rows, [BINS, 2 * BINS, 3 * BINS, 4 * BINS], axis=1)))


@pytest.mark.parametrize("kernel, gamma, tolerance",
                         [("chi2", 0, 0.002), ("chi2", 0.9, 0.002), ("hellinger", 0.9, 0.02)])
def test_the_embedding_follows_the_paper(roomctl, program, tmp_path, kernel, gamma, tolerance):
    model = tmp_path / "paper.model"
    settings = [f"kernel={kernel}", f"gamma={gamma}", f"dimensions={DIMENSIONS}", "words=30",
                "reject=none"]
    roomctl("train", TAUGHT, "-o", model, "--recipe", "paper", "--size", "128x96",
            *(f"--set={setting}" for setting in settings))
    taught, other = stages(program, model, TAUGHT), stages(program, model, OTHER)
    assert np.allclose(taught["left"].sum(axis=1), 1)

    landmarks, live = ((taught["left"], other["centre"]) if kernel == "chi2"
                       else (taught["whole"], other["whole"]))

    def k(x):
        return chi2(x, landmarks) if kernel == "chi2" else hellinger(x, landmarks, landmarks)

    values, vectors = np.linalg.eigh(k(landmarks))
    a = vectors[:, -DIMENSIONS:] / np.sqrt(values[-DIMENSIONS:])
    tangents = (k(taught["right"]) - k(taught["left"])) @ a
    values, vectors = np.linalg.eigh((1 - gamma) * np.eye(DIMENSIONS)
                                     + gamma * tangents.T @ tangents)
    expected = k(live) @ a @ (vectors / np.sqrt(values) @ vectors.T)

    # An eigenvector's sign is arbitrary, so compare lengths and the distances between frames.
    found = other["embedding"]
    assert np.allclose(np.linalg.norm(found, axis=1), np.linalg.norm(expected, axis=1),
                       rtol=tolerance)
    assert np.allclose(np.linalg.norm(found[:, None] - found, axis=2),
                       np.linalg.norm(expected[:, None] - expected, axis=2), rtol=tolerance)
