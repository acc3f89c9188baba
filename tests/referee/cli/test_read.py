import shutil

import cv2
import numpy as np
import pytest

from tests.support import BOARDS, SAMPLES, list_rows, load_sample, load_truth, run_cli, run_json
from vision.reading.reader import detect_board


def save_image(tmp_path, image):
    cv2.imwrite(str(path := tmp_path / "photo.png"), np.clip(image, 0, 255).astype(np.uint8))
    return path


def rotate_image(image, degrees):
    move = cv2.getRotationMatrix2D((480, 270), degrees, 1) + np.array([[0, 0, 70], [0, 0, 280]])
    return cv2.warpAffine(image, move, (1100, 1100), borderValue=(90, 100, 110))


@pytest.mark.parametrize("name", BOARDS)
def test_samples_are_read_correctly(name):
    [reading], right = run_json("read", SAMPLES / f"{name}.jpg"), load_truth(name)
    assert (reading["holes"], reading["row_count"]) == (right["holes"], right["row_count"])
    assert list_rows(reading) == list_rows(right)
    assert (reading["secret"], reading["verdict"]["status"]) in [(right["secret"], "fair"), (None, "possible")]


@pytest.mark.parametrize(
    "change",
    [
        lambda image: rotate_image(image, 37),
        lambda image: rotate_image(image, 180),
        lambda image: rotate_image(image, 285),
        lambda image: image * 0.5 + np.random.default_rng(0).normal(0, 3, image.shape),
        lambda image: image * [0.82, 0.97, 1.06],
        lambda image: cv2.resize(image, (640, 360), interpolation=cv2.INTER_AREA),
        lambda image: cv2.resize(image, (4032, 2268)),
    ],
    ids=["37 degrees", "upside down", "285 degrees", "dim", "warm", "small", "large"],
)
def test_another_camera_reads_the_same(tmp_path, change):
    [reading] = run_json("read", save_image(tmp_path, change(load_sample("classic"))))
    assert list_rows(reading) == list_rows(load_truth("classic"))


def test_a_covered_peg_is_unsure_and_nobody_is_accused(tmp_path):
    image, board = load_sample("classic").copy(), detect_board(load_sample("classic"))
    slot = np.flatnonzero(~board.geometry.is_key & (board.evidence.filled[: len(board.geometry.holes)] > 0.9))[9]
    cv2.circle(
        image,
        board.geometry.heads[slot].astype(int).tolist(),
        round(0.8 * board.geometry.pitches[slot]),
        (120, 150, 205),
        -1,
    )
    [reading] = run_json("read", save_image(tmp_path, cv2.GaussianBlur(image, (3, 3), 0)))
    assert reading["verdict"]["status"] == "unsure"
    for (guess, *_), (right, *_) in zip(list_rows(reading), list_rows(load_truth("classic")), strict=True):
        assert all(said in (true, "?") for said, true in zip(guess, right, strict=True))


def test_wrong_keys_against_a_given_code_keep_the_code_out_of_the_text():
    code = "black,black,black,black"
    [reading] = run_json("read", SAMPLES / "classic.jpg", "--secret", code)
    wrong = [n for n, (guess, *keys) in enumerate(list_rows(reading), 1) if keys != [guess.count("black"), 0]]
    assert (reading["verdict"]["status"], reading["verdict"]["rows"]) == ("wrong_keys", wrong)
    text, revealed = (
        run_cli("read", SAMPLES / "classic.jpg", "--secret", code, *more).stdout for more in ([], ["--reveal"])
    )
    assert "Row five shows one red, one white, but earns" in text
    assert "code is" not in text and "in the code" not in text
    assert "The code is black, black, black, black" in revealed


def test_an_annotated_image_hides_the_secret_unless_revealed(tmp_path):
    run_cli("read", SAMPLES / "classic.jpg", "--annotate", tmp_path)
    run_cli("read", SAMPLES / "classic.jpg", "--annotate", tmp_path, "--reveal")
    board = detect_board(load_sample("classic"))
    x, y = board.geometry.heads[board.geometry.secret_indices].astype(int).T
    hidden, shown = (
        cv2.imread(str(tmp_path / name))[y, x].astype(int) for name in ("classic-read.jpg", "classic-read-2.jpg")
    )
    assert np.ptp(hidden, axis=0).max() < 12
    assert np.abs(shown - load_sample("classic")[y, x]).max() < 25


def test_a_bad_file_does_not_stop_the_others(tmp_path):
    (tmp_path / "empty.jpg").touch()
    images = [tmp_path / "empty.jpg", SAMPLES / "classic.jpg", tmp_path / "absent.jpg"]
    readings = run_json("read", *images)
    assert [(reading["image"], reading["found"]) for reading in readings] == list(
        zip(map(str, images), [False, True, False], strict=True)
    )
    assert run_cli("read", *images).exit_code == 1


def test_a_directory_reads_its_images_whatever_their_names(tmp_path):
    for name in ("Доска 一.JPG", "b.jpeg", "notes.txt"):
        shutil.copy(SAMPLES / "classic.jpg", tmp_path / name)
    assert [reading["found"] for reading in run_json("read", tmp_path)] == [True, True]


def test_a_board_that_is_not_the_edition_is_noticed():
    [reading] = run_json("read", SAMPLES / "super-warm.jpg", "--edition", "hasbro")
    assert list_rows(reading) == list_rows(load_truth("super-warm"))
    assert "does not look like the edition" in reading["notes"][0]


def test_marked_corners():
    corners = " ".join(f"{100 * x:.1f},{100 * y:.1f}" for x, y in load_truth("classic")["corners"])
    [reading] = run_json("read", SAMPLES / "classic.jpg", "--corners", corners, "--size", "4x10")
    assert list_rows(reading) == list_rows(load_truth("classic"))
