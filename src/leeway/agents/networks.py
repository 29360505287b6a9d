"""Networks as training needs them: fresh weights, an optimiser, and a product that is quick to differentiate."""

from collections.abc import Sequence
from itertools import pairwise

import jax
import numpy as np
import optax

from leeway.core.network import Layer, Network
from leeway.core.settings import Settings


def learning_rate(settings: Settings) -> optax.ScalarOrSchedule:
    first, halving = settings.learning_rate, settings.learning_rate_halving
    return first if halving is None else lambda updates: first / (1 + updates / float(halving))


def adam(settings: Settings, max_gradient_norm: float) -> optax.GradientTransformation:
    # Without eps_root, a weight whose gradient has always been 0 makes a meta-gradient NaN.
    return optax.chain(
        optax.clip_by_global_norm(max_gradient_norm), optax.adam(learning_rate(settings), eps_root=1e-16)
    )


def outputs_of(network: Network, inputs: jax.Array) -> jax.Array:
    """For inputs with any leading axes."""
    return network(inputs.reshape(-1, inputs.shape[-1]), matmul).reshape(*inputs.shape[:-1], -1)


def init_network(rng: np.random.Generator, widths: Sequence[int], last_scale: float) -> Network:
    """Drawn with NumPy, which saves compiling a sampler for each shape."""
    shapes = list(pairwise(widths))
    scales = [1.0] * (len(shapes) - 1) + [last_scale]
    layers = tuple(
        Layer(np.float32(rng.uniform(-1, 1, shape) * scale / shape[0] ** 0.5), np.zeros(shape[1], np.float32))
        for shape, scale in zip(shapes, scales, strict=True)
    )
    return Network(layers, Layer(np.ones(widths[1], np.float32), np.zeros(widths[1], np.float32)))


@jax.custom_vjp
def matmul(inputs: jax.Array, weight: jax.Array) -> jax.Array:
    """`inputs @ weight`, for a batch of rows."""
    return inputs @ weight


def _matmul_backward(operands: tuple[jax.Array, jax.Array], upstream: jax.Array) -> tuple[jax.Array, jax.Array]:
    inputs, weight = operands
    # XLA would fold this transpose into the product, which takes it off the CPU's fast kernels.
    return upstream @ weight.T, jax.lax.optimization_barrier(inputs.T) @ upstream


matmul.defvjp(lambda inputs, weight: (inputs @ weight, (inputs, weight)), _matmul_backward)
