import shutil

import numpy as np
import pytest

from training import examples
from training.scenes.tracer import Renderer
from training.scenes.world import ObjectClass
from vision.model.channels import SECRET

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="the tracer is compiled with g++")

BACKGROUNDS = np.full((2, 256, 256, 3), 128, np.uint8)


def test_a_seed_determines_its_scene():
    first, second = (examples.draw_example(np.random.default_rng(3), BACKGROUNDS) for _ in range(2))
    assert np.array_equal(first.scene.buffer, second.scene.buffer)
    assert np.array_equal(first.labels, second.labels)


def test_labels_agree_with_what_the_tracer_draws():
    renderer, object_classes = Renderer(BACKGROUNDS, use_gpu=False), []
    for seed in range(8):
        example = examples.draw_example(np.random.default_rng(seed), BACKGROUNDS)
        heads = example.labels[example.labels[:, examples.KIND] == SECRET, examples.HEAD].round().astype(int)
        x, y = heads[((heads >= 0) & (heads < examples.RENDER_SIZE)).all(axis=1)].T
        object_classes += renderer.render_image(example.scene, 1)[y, x, 3].tolist()
    assert object_classes.count(ObjectClass.SECRET) >= 4
    assert ObjectClass.TABLE not in object_classes
