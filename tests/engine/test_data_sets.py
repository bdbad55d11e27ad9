"""The reader for labelled data, on the layouts that people really have."""

import gzip
import os
import struct

import numpy as np
import pytest
from PIL import Image

from engine.common.errors import UserError
from engine.common.paths import ASSETS
from engine.common.progress import SILENT
from engine.scoring.labelled_data import open_browsable, open_examples
from engine.sources.collection import sample_rows
from engine.sources.folders import NO_LABEL, label_of
from engine.sources.labelled import DataSet
from engine.sources.pictures import read_picture
from engine.training.own_data import read_material
from tests.helpers import run, save

DIGITS = tuple("0123456789")
IMAGENET = ("tench, Tinca tinca", *(f"thing {number}" for number in range(1, 1000)))


@pytest.fixture(scope="module")
def few(digits):
    return digits[:30]


def idx(path, array):
    content = bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape)
    content += array.astype(np.uint8).tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def table(path, rows, header=None, separator=",", **options):
    lines = [separator.join(map(str, row)) for row in [*([header] if header else []), *rows]]
    path.write_text("\n".join(lines) + "\n", **options)
    return path


def tree(folder, *names):
    for name in names:
        save(folder / name, np.zeros((9, 9), np.uint8))
    return folder


def classes_of(collection):
    return [collection.names[number] for number in collection.classes]


def is_same(path, data):
    found = DataSet(path).for_testing()
    return np.array_equal(found.sources, data.images) and np.array_equal(
        found.labels_for(DIGITS), data.labels
    )


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("MNIST/raw/t10k-{}-idx{}-ubyte", "."),
        ("t10k-{0}-idx{1}-ubyte/t10k-{0}-idx{1}-ubyte", "."),
        ("t10k-{0}-idx{1}-ubyte/t10k-{0}-idx{1}-ubyte", "t10k-images-idx3-ubyte"),
        ("t10k-{}.idx{}-ubyte", "t10k-images.idx3-ubyte"),
        ("t10k-{}-idx{}-ubyte.gz", "t10k-labels-idx1-ubyte.gz"),
        ("emnist-digits-test-{}-idx{}-ubyte.gz", "."),
    ],
)
def test_idx_files_are_read_wherever_they_lie(tmp_path, few, pattern, named):
    images = few.images.swapaxes(1, 2) if "emnist" in pattern else few.images
    for name, rows in ((pattern, slice(None)), (pattern.replace("t10k", "train"), slice(5))):
        if name != pattern or rows == slice(None):
            idx(tmp_path / name.format("images", 3), images[rows])
            idx(tmp_path / name.format("labels", 1), few.labels[rows])
    assert is_same(tmp_path / named, few)


def test_a_named_training_file_is_what_gets_scored(tmp_path, few):
    for split, rows in (("train", slice(10)), ("t10k", slice(None))):
        idx(tmp_path / f"{split}-images-idx3-ubyte", few.images[rows])
        idx(tmp_path / f"{split}-labels-idx1-ubyte", few.labels[rows])
    found = DataSet(tmp_path / "train-images-idx3-ubyte")
    assert (len(found.for_testing()), len(found.for_training()[1])) == (10, 30)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda images: images[..., None],
        lambda images: images[:, None] / 255,
        lambda images: images.reshape(30, -1).astype(np.float32),
        lambda images: np.asfortranarray(images.astype(">i4")),
        lambda images: images.astype(np.uint16) * 257,
    ],
)
def test_arrays_of_any_usual_shape_and_scale(tmp_path, few, shaped):
    np.save(tmp_path / "X_test.npy", shaped(few.images))
    np.save(tmp_path / "y_test.npy", np.eye(10)[few.labels])
    assert is_same(tmp_path, few)


@pytest.mark.parametrize("keys", [("x_test", "y_test"), ("images", "labels"), ("arr_0", "arr_1")])
def test_an_npz_is_read_by_its_keys(tmp_path, few, keys):
    others = {"x_train": few.images[:4], "y_train": few.labels[:4]} if "x_test" in keys else {}
    np.savez(tmp_path / "mnist.npz", **dict(zip(keys, (few.images, few.labels[:, None]))), **others)
    assert is_same(tmp_path / "mnist.npz", few)
    assert is_same(tmp_path, few)


def test_corruptions_share_one_file_of_labels_and_must_be_named(tmp_path, few):
    for name, array in (("fog", few.images), ("snow", 255 - few.images), ("labels", few.labels)):
        np.save(tmp_path / f"{name}.npy", array)
    assert is_same(tmp_path / "fog.npy", few)
    with pytest.raises(UserError, match=r"2 data sets.*fog\.npy.*snow\.npy"):
        DataSet(tmp_path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path, few):
    np.savez(tmp_path / "a.npz", x=few.images[:1], y=np.array([Trap(str(tmp_path / "sprung"))]))
    with pytest.raises(UserError, match="Pickled"):
        DataSet(tmp_path / "a.npz").for_testing()
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x, y: ((x / 255 - 0.13) / 0.31, y), "normalised"),
        (lambda x, y: (x, y[:-1]), "30 images but 29 labels"),
        (lambda x, y: (x, y + 0.5), "whole number"),
        (lambda x, y: (x, y + 1), "do not fit"),
        (lambda x, y: (x.reshape(30, -1)[:, 1:], y), "shape"),
    ],
)
def test_unclear_arrays_are_refused_with_the_cause(tmp_path, few, model, change, cause):
    np.savez(tmp_path / "a.npz", *change(few.images, few.labels))
    with pytest.raises(UserError, match=cause):
        open_examples(model, tmp_path / "a.npz")


@pytest.mark.parametrize(
    "form", ["kaggle", "bare", "label last", "bare, label last", "pandas", "excel", "emnist"]
)
def test_a_csv_with_or_without_a_header(tmp_path, few, form):
    images = few.images.swapaxes(1, 2) if form == "emnist" else few.images
    rows = np.column_stack([few.labels, images.reshape(30, -1)]).tolist()
    header, options = ["label", *(f"pixel{number}" for number in range(784))], {}
    if "last" in form:
        header, *rows = ([*row[1:], row[0]] for row in (header, *rows))
    elif form == "pandas":
        header, rows = ["", *range(785)], [[number, *row] for number, row in enumerate(rows)]
    elif form == "excel":
        rows = [[row[0], *(f"{v / 255:.4f}".replace(".", ",") for v in row[1:])] for row in rows]
        options = {"separator": ";", "encoding": "utf-8-sig", "newline": "\r\n"}
    header = None if "bare" in form or form == "emnist" else header
    assert is_same(table(tmp_path / f"{form}.csv", rows, header, **options), few)


def test_a_csv_names_the_line_that_is_wrong(tmp_path, few):
    rows = np.column_stack([few.labels, few.images.reshape(30, -1)]).tolist()
    for wrong, cause in (([*rows[3], 1], "786 values"), ([1, "x", *rows[3][2:]], "'x'")):
        with pytest.raises(UserError, match=f"Line 4 .*{cause}"):
            DataSet(table(tmp_path / "a.csv", [*rows[:3], wrong, *rows[4:]])).for_testing()


def test_kaggles_unlabelled_test_table_is_passed_over_aloud(tmp_path, few):
    pixels = few.images.reshape(30, -1)
    table(tmp_path / "train.csv", np.column_stack([few.labels, pixels]))
    table(tmp_path / "test.csv", pixels)
    table(tmp_path / "sample_submission.csv", [[1, 0]], ["ImageId", "Label"])
    found = DataSet(tmp_path).for_testing()
    assert "train split" in found.describe()
    assert found.warnings() == ["Left out the test split, which has no labels."]


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train/{}", "test/{}"),
        ("Training/{}", "Valid/{}"),
        ("mnist_png/training/{}", "mnist_png/testing/{}"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}"),
        ("{}/train", "{}/val"),
    ],
)
def test_a_split_is_used_under_its_usual_names(tmp_path, train, test):
    for name in ("cat", "dog"):
        tree(tmp_path, *(f"{train.format(name)}/{n}.png" for n in "ab"))
        tree(tmp_path, f"{test.format(name)}/c.png")
    training, testing = DataSet(tmp_path).for_training()
    assert classes_of(training) == ["cat", "cat", "dog", "dog"]
    assert classes_of(testing) == classes_of(DataSet(tmp_path).for_testing()) == ["cat", "dog"]
    assert DataSet(tmp_path).training_pictures() == training.sources


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["train/a.png", "bus/a.png"], ("bus", "train")),
        (["bullet_train/a.png", "test_tube/a.png"], ("bullet_train", "test_tube")),
        (["1/ann/a.png", "1/bob/a.png", "2/ann/a.png", "2/bob/a.png"], ("1", "2")),
        (["7/ann/a.png"], ("7",)),
        (["archive/3/a.png", "archive/7/a.png"], ("3", "7")),
    ],
)
def test_class_folders_are_told_from_other_folders(tmp_path, paths, names):
    assert DataSet(tree(tmp_path, *paths), DIGITS).for_testing().names == names


@pytest.mark.parametrize("labels", [(), IMAGENET, DIGITS])
def test_severities_are_not_taken_for_classes(tmp_path, labels):
    names = ("3", "7") if labels == DIGITS else ("n01440764", "n02102040")
    tree(tmp_path, *(f"{level}/{name}/a.png" for level in "123" for name in names))
    with pytest.raises(UserError, match=r"each severity \(1, 2, 3\)"):
        DataSet(tmp_path, labels).for_testing()
    assert DataSet(tmp_path / "2", labels).for_testing().names == names


def test_wordnet_ids_match_imagenets_labels_only():
    assert len(set((ASSETS / "imagenet-wordnet-ids.txt").read_text().split())) == 1000
    assert [label_of(name, IMAGENET) for name in ("n01440764", "n02102040_dog")] == [0, 217]
    assert label_of("n02102040", ("background", *IMAGENET)) == 218
    assert label_of("n02102040", IMAGENET[::-1]) == NO_LABEL


def test_a_folders_name_counts_for_more_than_its_number():
    assert [label_of(name, ("cat", "dog")) for name in ("1_cat", "2_dog")] == [0, 1]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_what_is_left_out_is_named_and_counted(tmp_path, monkeypatch):
    tree(tmp_path, "3/a.png", "7/a.png", "7/b.png", "8/a.png", "loose.png")
    (tmp_path / "3/more").symlink_to("../7")
    (tmp_path / "3/up").symlink_to("..")
    (tmp_path / "7/z.png").symlink_to("../3/a.png")
    (tmp_path / "7/scan.dcm").touch()
    (tmp_path / "9").mkdir()
    scandir = os.scandir

    def without_eights(path):  # the tests may run as root, whom no mode keeps out
        return scandir(path / "missing" if path.name == "8" else path)

    monkeypatch.setattr(os, "scandir", without_eights)
    found = DataSet(tmp_path).for_testing()
    monkeypatch.undo()
    assert classes_of(found) == ["3", "7", "7"]
    assert [phrase.partition(" (")[0] for phrase in found.left_out] == [
        "1 image(s) outside any class folder",
        "4 link(s) to images that are counted in their own folder",
        "1 class folder(s) with no images",
        "1 file(s) of other types",
        "1 folder(s) that cannot be opened",
        "1 link(s) that lead nowhere, or in a circle",
    ]
    assert "loose.png" in found.left_out[0]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_splits_may_be_links_into_one_pool(tmp_path):
    for number, place in enumerate(["train/a", "train/b", "test/a", "test/b"]):
        (tree(tmp_path, f"all/{number}.png") / place).mkdir(parents=True)
        (tmp_path / place / "x.png").symlink_to(tmp_path / f"all/{number}.png")
    assert [classes_of(part) for part in DataSet(tmp_path).for_training()] == [["a", "b"]] * 2


def test_every_page_of_a_file_is_an_image_of_its_class(tmp_path, few):
    first, *rest = map(Image.fromarray, few.images[:3])
    first.save(tree(tmp_path, "1/a.png") / "1/b.tif", save_all=True, append_images=rest)
    found = DataSet(tmp_path).for_testing()
    assert np.array_equal(list(map(read_picture, found.sources[1:])), few.images[:3])


def test_a_limit_is_a_fair_sample_of_the_whole(tmp_path, model, digits):
    data = digits[np.argsort(digits.labels[:500], kind="stable")]
    idx(tmp_path / "t10k-images-idx3-ubyte", data.images)
    idx(tmp_path / "t10k-labels-idx1-ubyte", data.labels)
    examples = open_examples(model, tmp_path, 100)
    assert np.abs(np.bincount(examples.data.labels) - np.bincount(data.labels) / 5).max() < 1.5
    assert examples.name.startswith("a sample of the 500 in")
    assert np.array_equal(examples.data.images, data.images[sample_rows(data.labels, 100)])
    assert np.array_equal(open_examples(model, tmp_path).data.images, data.images)


def test_the_window_streams_all_pictures_when_no_class_is_the_models(tmp_path, model):
    found = open_browsable(model, tree(tmp_path, "a.png", "holiday/b.png"))
    assert (found.labelled, len(found.data.paths)) == (False, 2)
    found = open_browsable(model, tree(tmp_path, "7/c.png"))
    assert (found.labelled, found.data.labels) == (True, [7])
    assert "a.png" in found.warnings[0] and "holiday" in found.warnings[1]


@pytest.fixture(scope="module")
def split_digits(tmp_path_factory, digits):
    folder = tmp_path_factory.mktemp("split")
    for label in (3, 7):
        for number, image in enumerate(digits.images[digits.labels == label][:36]):
            save(folder / ("train" if number < 32 else "test") / f"{label}/{number}.png", image)
    return folder


def test_training_keeps_the_test_split_for_testing(split_digits):
    material = read_material(split_digits, (), 0, SILENT)
    assert (material.labels, len(material.data), len(material.test)) == (("3", "7"), 64, 8)
    assert "2 class(es): 3, 7" in material.description


@pytest.mark.parametrize("name", ["samples.safetensors", "tables/zero.safetensors"])
def test_training_leaves_a_users_file_alone(tmp_path, split_digits, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_bytes(b"mine")
    assert run("train", tmp_path, "--data", split_digits, "--steps", 10).refused("in the way")
    assert [path.read_bytes() for path in tmp_path.rglob("*.*")] == [b"mine"]
