"""Convolutions from an image to features, written once for JAX and NumPy."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np


class Convolution(NamedTuple):
    """It cuts the image into square cells, and each output sees a square of neighbouring cells."""

    weight: Any  # Two axes over the cells, two over a cell's pixels, then channels in and out.
    bias: Any

    def patches(self, images: Any) -> Any:
        """For each place in each image, all that its outputs see."""
        reach, stride = self.weight.shape[1:3]
        count, height, width = len(images), images.shape[1] // stride, images.shape[2] // stride
        cells = images[:, : height * stride, : width * stride].reshape(count, height, stride, width, stride, -1)
        cells = cells.swapaxes(2, 3).reshape(count, height, width, -1)
        rows, columns = height - reach + 1, width - reach + 1
        shifted = [cells[:, top : top + rows, left : left + columns] for top, left in np.ndindex(reach, reach)]
        return images.__array_namespace__().concat(shifted, axis=-1)

    @property
    def matrix(self) -> Any:
        return self.weight.reshape(-1, len(self.bias))


class Torso(NamedTuple):
    no_images: Any  # An empty batch, which keeps their shape among the weights.
    layers: tuple[Convolution, ...]

    @classmethod
    def of(cls, image: Sequence[int], layers: Sequence[Convolution]) -> Torso:
        return cls(np.zeros((0, *image), np.float32), tuple(layers))

    def __call__(self, inputs: Any, matmul: Callable[[Any, Any], Any] = operator.matmul) -> Any:
        images = self.images(inputs)
        for layer in self.layers:
            patches = layer.patches(images)
            features = matmul(patches.reshape(-1, patches.shape[-1]), layer.matrix) + layer.bias
            images = features.__array_namespace__().maximum(features, 0).reshape(*patches.shape[:-1], -1)
        return images.reshape(*inputs.shape[:-1], -1)

    def images(self, rows: Any) -> Any:
        """With channels last."""
        shape = self.no_images.shape[1:]
        return rows.__array_namespace__().moveaxis(rows.reshape(-1, *shape), 1 + channel_axis(shape), -1)


def channel_axis(shape: Sequence[int]) -> int:
    """The shorter end. Frame stacks put it first, and cameras last."""
    return 0 if shape[0] < shape[2] else 2


def sides(shape: Sequence[int]) -> list[int]:
    return [side for axis, side in enumerate(shape) if axis != channel_axis(shape)]
