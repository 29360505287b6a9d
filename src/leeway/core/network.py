"""The forward pass, written once for JAX (training) and NumPy (a deployed policy)."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from leeway.core.torso import Torso

NORM_EPSILON = 1e-5
INPUT_CLIP = 10.0


class Layer(NamedTuple):
    weight: Any
    bias: Any


class Network(NamedTuple):
    """D4PG's perceptron: LayerNorm and tanh after the first layer, ELU after other hidden ones."""

    layers: tuple[Layer, ...]
    norm: Layer
    torso: Torso | None = None  # It comes first, if the inputs are images.

    def __call__(self, inputs: Any, matmul: Callable[[Any, Any], Any] = operator.matmul) -> Any:
        first, *middle, last = self.layers
        hidden = matmul(inputs if self.torso is None else self.torso(inputs, matmul), first.weight) + first.bias
        xp = hidden.__array_namespace__()
        hidden = hidden - hidden.mean(-1, keepdims=True)
        hidden = hidden * ((hidden * hidden).mean(-1, keepdims=True) + NORM_EPSILON) ** -0.5
        hidden = xp.tanh(hidden * self.norm.weight + self.norm.bias)
        for layer in middle:
            hidden = matmul(hidden, layer.weight) + layer.bias
            hidden = xp.where(hidden > 0, hidden, xp.exp(xp.minimum(hidden, 0)) - 1)
        return matmul(hidden, last.weight) + last.bias

    def first_outputs(self, count: int) -> Network:
        *hidden, last = self.layers
        return self._replace(layers=(*hidden, Layer(last.weight[:, :count], last.bias[:count])))


class Scaler(NamedTuple):
    """Standardises observations."""

    mean: Any
    deviation: Any

    def __call__(self, observation: Any) -> Any:
        return ((observation - self.mean) / self.deviation).clip(-INPUT_CLIP, INPUT_CLIP)


class Actor(NamedTuple):
    """From flat raw observations to outputs, which `Spaces.from_outputs` turns into actions."""

    scaler: Scaler
    network: Network
    log_spread: Any = None  # Of a stochastic policy's noise, if actions are continuous.

    def __call__(self, observation: Any) -> Any:
        return self.network(self.scaler(observation))

    def with_noise(self, outputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """After Gumbel noise, each output is the largest with its softmax probability."""
        if self.log_spread is None:
            return outputs + rng.gumbel(size=outputs.shape)
        return outputs + np.exp(self.log_spread) * rng.standard_normal(outputs.shape)
