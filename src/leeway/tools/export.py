"""`leeway.export`: a policy as one ONNX file."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from leeway.core.errors import InputError, RunError, require_extra
from leeway.core.network import INPUT_CLIP, NORM_EPSILON, Layer
from leeway.core.policy import Policy
from leeway.core.torso import Torso
from leeway.storage.files import make_folder, replacing
from leeway.storage.run_folder import Run, load

_OPSET, _IR_VERSION = 13, 7  # Old enough for the runtimes found on controllers.


def export(run: Run | str | Path, *, onnx: str | Path) -> None:
    """Write the policy with its normalisation and action scaling, once onnxruntime has agreed with it.

    The input `observation` is a batch of flat raw observations, and the output `action` a batch of actions.
    """
    require_extra("onnx", "onnx")
    require_extra("onnx", "onnxruntime")
    file, policy = Path(onnx).expanduser(), (run if isinstance(run, Run) else load(run)).policy
    if file.suffix.lower() != ".onnx":
        raise InputError(f"{file} is not named as an ONNX file. Give --onnx {file.with_suffix('.onnx')}.")
    _verify(replace(policy, stochastic=False))  # Random draws cannot be compared.
    with replacing(make_folder(file.parent) / file.name) as scratch:
        scratch.write_bytes(_model(policy))


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, name: str | None = None, **attributes: Any) -> str:
        """Add a node, and return its output's name. An input is such a name, or a constant."""
        from onnx import helper

        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = name or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def dense(self, inputs: str, layer: Layer) -> str:
        return self("Add", self("MatMul", inputs, layer.weight), layer.bias)

    def convolve(self, inputs: str, torso: Torso, width: int) -> str:
        """By gathering each patch, because onnxruntime's own convolution takes only float32."""
        places = torso.images(np.arange(width, dtype=np.int32))
        for layer in torso.layers:
            patches = layer.patches(places)[0]
            features = self.dense(self("Gather", inputs, patches, axis=1), Layer(layer.matrix, layer.bias))
            inputs, shape = self("Flatten", self("Max", features, 0.0)), (1, *patches.shape[:2], len(layer.bias))
            places = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
        return inputs

    def _constant(self, value: Any) -> str:
        from onnx import numpy_helper

        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def _model(policy: Policy) -> bytes:
    """It computes in float64, as `Policy` does, so that the two agree however wide the action range is."""
    from onnx import TensorProto, helper

    node, spaces, (scaler, network, log_spread) = _Graph(), policy.spaces, policy.precise_actor
    first, *middle, last = network.layers
    value = node("Div", node("Sub", node("Cast", "observation", to=TensorProto.DOUBLE), scaler.mean), scaler.deviation)
    value = node("Clip", value, -INPUT_CLIP, INPUT_CLIP)
    value = node.dense(node.convolve(value, network.torso, spaces.width) if network.torso else value, first)
    value = node("Sub", value, node("ReduceMean", value, axes=[1]))
    variance = node("ReduceMean", node("Mul", value, value), axes=[1])
    value = node("Div", value, node("Sqrt", node("Add", variance, NORM_EPSILON)))
    value = node("Tanh", node("Add", node("Mul", value, network.norm.weight), network.norm.bias))
    for layer in middle:  # ELU, spelt out because onnxruntime's takes only float32.
        value = node.dense(value, layer)
        value = node("Add", node("Max", value, 0.0), node("Sub", node("Exp", node("Min", value, 0.0)), 1.0))
    value = node.dense(value, last)
    if policy.stochastic and log_spread is None:
        value = node("Sub", value, node("Log", node("Neg", node("Log", node("RandomUniformLike", value)))))
    elif policy.stochastic:
        value = node("Add", value, node("Mul", node("RandomNormalLike", value), np.exp(log_spread, dtype=float)))
    if spaces.discrete:
        value = node("Add", node("ArgMax", value, axis=1), np.int64(spaces.actions.start))
    else:
        value = node(
            "Add", node("Mul", node("Add", node("Tanh", value), 1.0), (spaces.high - spaces.low) / 2), spaces.low
        )
        value = node("Min", node("Max", value, spaces.low), spaces.high)
    observed, acted = map(helper.np_dtype_to_tensor_dtype, (spaces.float_type, spaces.actions.dtype))
    node("Reshape", node("Cast", value, to=acted), np.array([0, *spaces.actions.shape], np.int64), name="action")

    inputs = [helper.make_tensor_value_info("observation", observed, ["batch", spaces.width])]
    outputs = [helper.make_tensor_value_info("action", acted, ["batch", *spaces.actions.shape])]
    graph = helper.make_graph(node.nodes, "policy", inputs, outputs, node.constants)
    opset = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, producer_name="leeway", opset_imports=opset, ir_version=_IR_VERSION)
    helper.set_model_props(model, {"spaces": json.dumps(spaces.to_record())})
    return model.SerializeToString()


def _verify(policy: Policy) -> None:
    import onnxruntime

    scaler, spaces = policy.actor.scaler, policy.spaces
    rows = (
        np.random.default_rng(0)
        .normal(scaler.mean, 2 * scaler.deviation, (256, spaces.width))
        .astype(spaces.float_type)
    )
    (actions,) = onnxruntime.InferenceSession(_model(policy), providers=["CPUExecutionProvider"]).run(
        None, {"observation": rows}
    )
    if not np.allclose(
        actions, policy.act_on_rows(rows), rtol=0 if spaces.discrete else np.finfo(actions.dtype).eps, atol=1e-6
    ):
        raise RunError("onnxruntime's actions differ from the policy's, so nothing was written. Upgrade onnxruntime.")
