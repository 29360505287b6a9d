"""Learning from images."""

import gymnasium
import jax
import numpy as np
import onnxruntime
import pytest
from conftest import train_tiny
from gymnasium.spaces import Box, Discrete
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose
from pytest import approx
from scipy.signal import correlate

import leeway
from leeway.agents.networks import init_observer, outputs_of
from leeway.core.errors import InputError
from leeway.core.network import Network
from leeway.core.spaces import Spaces
from leeway.envs.tasks import Task


def spaces_of(shape, dtype=np.uint8):
    return Spaces(Box(0, 1, shape, dtype), Discrete(2))


@pytest.mark.parametrize("shape", [(10, 9, 4), (4, 84, 84), (37, 50, 3)])
def test_the_torso_is_a_strided_correlation(shape):
    rng = np.random.default_rng(0)
    torso, image = init_observer(rng, spaces_of(shape), "8", 2, 1.0).torso, rng.normal(size=shape)
    expected = np.moveaxis(image, 0, 2) if shape[0] == 4 else image
    for layer in torso.layers:
        layer.bias[:] = rng.normal(size=len(layer.bias))
        reach, stride = layer.weight.shape[1:3]
        kernel = layer.weight.swapaxes(1, 2).reshape(reach * stride, reach * stride, *layer.weight.shape[4:])
        maps = [correlate(expected, one, "valid")[::stride, ::stride, 0] for one in np.moveaxis(kernel, 3, 0)]
        expected = np.maximum(np.stack(maps, 2) + layer.bias, 0)
    assert torso(image.ravel()) == approx(expected.ravel(), abs=1e-5)


def test_a_large_batch_has_the_outputs_and_derivatives_of_the_plain_network():
    rng = np.random.default_rng(0)
    network, images = init_observer(rng, spaces_of((4, 84, 84)), "8", 2, 1.0), rng.normal(size=(40, 4 * 84 * 84))

    def figures(forward):
        slope = jax.grad(lambda weights, rows: (forward(weights, rows) ** 2).mean())
        # A meta-gradient goes through a gradient.
        second = jax.grad(lambda weights, rows: (slope(weights, rows).torso.layers[0].weight ** 2).sum())
        return ravel_pytree(jax.jit(lambda *both: (forward(*both), slope(*both), second(*both)))(network, images))[0]

    assert ("scan" in str(jax.make_jaxpr(outputs_of)(network, images))) == (jax.default_backend() == "cpu")
    with jax.enable_x64():
        network = jax.tree.map(np.float64, network)
        assert_allclose(figures(outputs_of), figures(Network.__call__), atol=1e-10)


def test_only_large_enough_arrays_of_bytes_or_flags_are_images():
    assert spaces_of((10, 10, 4), bool).image == (10, 10, 4)
    assert not any(spaces_of(*given).image for given in [((10, 10, 4), float), ((3, 3, 2),), ((20, 20),)])
    with pytest.raises(InputError, match="most is 100,000"):
        spaces_of((210, 160, 3))


class Spot(gymnasium.Env):
    """Say which half of the picture the bright square is in."""

    observation_space, action_space = Box(0, 255, (32, 32, 1), np.uint8), Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side, self.image = self.np_random.integers(2), np.zeros((32, 32, 1), np.uint8)
        self.image[self.np_random.integers(28) :, 16 * self.side + self.np_random.integers(12) :][:4, :4] = 255
        return self.image, {}

    def step(self, action):
        return self.image, float(action == self.side), True, False, {}


def test_a_policy_learned_from_pixels_saves_and_exports():
    run = train_tiny(Spot, algo="impala", steps=8_000, unroll=4, episodes=100, select_from=0, out="run")
    assert run.result["return"]["mean"] > 0.9
    env = Spot()
    images, sides = zip(*[(env.reset(seed=seed)[0], env.side) for seed in range(50)], strict=True)
    assert np.mean(leeway.load("run").policy.seeded(0)(np.array(images)) == sides) > 0.85
    leeway.export("run", onnx="spot.onnx")
    rows = np.reshape(images, (50, -1)).astype(np.float32)
    assert np.mean(onnxruntime.InferenceSession("spot.onnx").run(None, {"observation": rows})[0] == sides) > 0.8


@pytest.mark.parametrize(("task", "image"), [("MinAtar/Breakout-v1", (10, 10, 4)), ("ALE/Breakout-v5", (4, 84, 84))])
def test_the_games_open_by_their_ids(task, image):
    assert Task.define(task).tried_out().spaces.image == image
