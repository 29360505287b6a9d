"""Networks as training needs them: fresh weights, an optimiser, and a product that is quick to differentiate."""

import math
from collections.abc import Sequence
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leeway.core.network import Layer, Network
from leeway.core.settings import Settings, widths
from leeway.core.spaces import Spaces
from leeway.core.torso import Convolution, Torso, channel_axis, sides

# Each layer's reach in cells, stride and channels: Mnih et al. 2013 for frames, Young and Tian 2019 for boards.
_FRAME_TORSO, _BOARD_TORSO = [(2, 4, 16), (2, 2, 32)], [(3, 1, 16)]
_LEAST_FRAME_SIDE = 32
_PIECE_NUMBERS, _MOST_AT_ONCE = 2**17, 2**20  # Of images going through a torso on a CPU.
_MOST_TO_TRANSPOSE = 2**16  # Numbers, so that the copy stays in a CPU's cache.


def learning_rate(settings: Settings) -> optax.ScalarOrSchedule:
    first, halving = settings.learning_rate, settings.learning_rate_halving
    return first if halving is None else lambda updates: first / jnp.minimum(1 + updates / float(halving), 4)


def adam(settings: Settings, max_gradient_norm: float) -> optax.GradientTransformation:
    # Without eps_root, a weight whose gradient has always been 0 makes a meta-gradient NaN.
    return clipped(optax.adam(learning_rate(settings), eps_root=1e-16), max_gradient_norm)


def clipped(optimiser: optax.GradientTransformation, max_gradient_norm: float) -> optax.GradientTransformation:
    """It works on one flat vector, which makes far fewer kernels to compile and launch."""

    def clip(gradient: jax.Array, _: object) -> jax.Array:
        # Optax's own has a NaN derivative where the gradient is 0, which a meta-gradient then takes in.
        return gradient * jax.lax.rsqrt(jnp.maximum((gradient**2).sum() / max_gradient_norm**2, 1))

    return optax.flatten(optax.chain(optax.stateless(clip), optimiser))


def outputs_of(network: Network, inputs: jax.Array) -> jax.Array:
    """For inputs with any leading axes."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    if network.torso is not None and rows.size > _MOST_AT_ONCE and jax.default_backend() == "cpu":
        rows, network = _in_pieces(network.torso, rows), network._replace(torso=None)
    return network(rows, matmul).reshape(*inputs.shape[:-1], -1)


def _in_pieces(torso: Torso, rows: jax.Array) -> jax.Array:
    """A whole batch's patches are far larger than a CPU's cache, and quicker to make again than to keep."""
    size = math.gcd(len(rows), 2 ** int(math.log2(_PIECE_NUMBERS / rows.shape[1])))
    features = jax.checkpoint(lambda piece: torso(piece, matmul), prevent_cse=False)
    return jax.lax.map(features, rows.reshape(-1, size, rows.shape[1])).reshape(len(rows), -1)


def init_observer(rng: np.random.Generator, spaces: Spaces, layers: str, outputs: int, last_scale: float) -> Network:
    """A network of observations alone. Images go through a torso first."""
    torso = _init_torso(rng, spaces.image) if spaces.image else None
    features = spaces.width if torso is None else torso(np.zeros(spaces.width)).size
    return init_network(rng, [features, *widths(layers), outputs], last_scale)._replace(torso=torso)


def _init_torso(rng: np.random.Generator, image: tuple[int, ...]) -> Torso:
    channels, layers = image[channel_axis(image)], []
    for reach, stride, outputs in _FRAME_TORSO if min(sides(image)) >= _LEAST_FRAME_SIDE else _BOARD_TORSO:
        shape = reach, reach, stride, stride, channels, outputs
        weight = rng.uniform(-1, 1, shape) / (reach * stride * channels**0.5)
        layers.append(Convolution(weight.astype(np.float32), np.zeros(outputs, np.float32)))
        channels = outputs
    return Torso.of(image, layers)


def init_network(rng: np.random.Generator, sizes: Sequence[int], last_scale: float) -> Network:
    """Drawn with NumPy, which saves compiling a sampler for each shape."""
    shapes = list(pairwise(sizes))
    scales = [1.0] * (len(shapes) - 1) + [last_scale]
    layers = tuple(
        Layer(np.float32(rng.uniform(-1, 1, shape) * scale / shape[0] ** 0.5), np.zeros(shape[1], np.float32))
        for shape, scale in zip(shapes, scales, strict=True)
    )
    return Network(layers, Layer(np.ones(sizes[1], np.float32), np.zeros(sizes[1], np.float32)))


@jax.custom_vjp
def matmul(inputs: jax.Array, weight: jax.Array) -> jax.Array:
    """`inputs @ weight`, for a batch of rows."""
    return inputs @ weight


def _matmul_backward(operands: tuple[jax.Array, jax.Array], upstream: jax.Array) -> tuple[jax.Array, jax.Array]:
    inputs, weight = operands
    # Without the barriers, XLA rearranges these products and takes them off the CPU's fast kernels.
    if inputs.size > _MOST_TO_TRANSPOSE and upstream.size < inputs.size:
        return upstream @ weight.T, jax.lax.optimization_barrier(upstream.T @ inputs).T
    return upstream @ weight.T, jax.lax.optimization_barrier(inputs.T) @ upstream


matmul.defvjp(lambda inputs, weight: (inputs @ weight, (inputs, weight)), _matmul_backward)
