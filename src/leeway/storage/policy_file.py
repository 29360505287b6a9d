"""policy.safetensors: a policy, and the training behind it."""

from pathlib import Path
from typing import NamedTuple

from leeway.core.network import Actor, Layer, Network, Scaler
from leeway.core.policy import Policy
from leeway.core.spaces import Spaces
from leeway.core.torso import Convolution, Torso
from leeway.storage.files import read_tensors, reading, write_tensors


class Origin(NamedTuple):
    steps: int
    seconds: float
    multipliers: dict[str, float]
    lowest_costs: dict[str, float]  # In any row of metrics.csv; empty until an episode has ended.
    policy_steps: int  # The step at which this policy was taken.
    selection_steps: int = 0  # Steps, on top of `steps`, spent on choosing it.


def write_policy(path: Path, policy: Policy, origin: Origin) -> None:
    scaler, network, log_spread = policy.actor
    layers = {f"layer{index}": layer for index, layer in enumerate(network.layers)}
    torso = {f"torso{index}": layer for index, layer in enumerate(network.torso.layers if network.torso else ())}
    parts: dict[str, Scaler | Layer | Convolution] = {"scaler": scaler, "norm": network.norm, **layers, **torso}
    tensors = {f"{name}.{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
    tensors |= {} if log_spread is None else {"log_spread": log_spread}
    record = {
        "layers": len(layers),
        "convolutions": len(torso),
        "stochastic": policy.stochastic,
        "spaces": policy.spaces.to_record(),
        "origin": origin._asdict(),
    }
    write_tensors(path, tensors, record)


def read_policy(path: Path) -> tuple[Policy, Origin]:
    tensors, record = read_tensors(path)

    def layer(name: str) -> Layer:
        return Layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"])

    with reading(path):
        spaces = Spaces.from_record(record["spaces"])
        convolutions = tuple(Convolution(*layer(f"torso{index}")) for index in range(record["convolutions"]))
        torso = Torso.of(spaces.layout["shape"], convolutions) if convolutions else None
        network = Network(tuple(layer(f"layer{index}") for index in range(record["layers"])), layer("norm"), torso)
        actor = Actor(Scaler(tensors["scaler.mean"], tensors["scaler.deviation"]), network, tensors.get("log_spread"))
        return Policy(actor, spaces, record["stochastic"]), Origin(**record["origin"])
