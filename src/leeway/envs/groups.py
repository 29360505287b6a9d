"""Opening many copies of a user's environment, in this process or spread over workers."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from leeway.core.errors import RunError
from leeway.core.problem import Problem
from leeway.core.spaces import Spaces
from leeway.core.transition import Outcome
from leeway.core.worker import Worker
from leeway.envs.batched import Envs, Unrestorable
from leeway.envs.plants import Plants
from leeway.envs.sources import make_env
from leeway.envs.vector_plants import Borrowed, VectorPlants


def open_here(problem: Problem, count: int) -> Envs:
    """`count` copies. A vector environment sets its own number, so then there may be more or fewer."""
    envs = [make_env(problem.source, problem.env_args)]
    if not isinstance(envs[0], VectorEnv):
        return Plants(envs + [make_env(problem.source, problem.env_args) for _ in range(count - 1)], problem)
    while len(envs) * envs[0].num_envs < count and not isinstance(problem.source.found, Borrowed):
        envs.append(make_env(problem.source, problem.env_args))
    return Group([_Local(VectorPlants(env, problem)) for env in envs])


def open_in_workers(problem: Problem, count: int, workers: int) -> Envs:
    shares = [len(share) for share in np.array_split(range(count), min(workers, count))]
    with ExitStack() as on_failure:
        members = []
        for share in shares:
            members.append(_Remote(problem, share))
            on_failure.callback(members[-1].close)
        for member in members:
            member.finish()
        group = Group(members)
        on_failure.pop_all()
    return group


def _use(envs: Envs, name: str, *arguments: Any) -> Any:
    found = getattr(envs, name)
    return found(*arguments) if callable(found) else found


class _Local:
    def __init__(self, envs: Envs) -> None:
        self._envs, self.close = envs, envs.close

    def begin(self, name: str, *arguments: Any) -> None:
        self._answer = _use(self._envs, name, *arguments)

    def finish(self) -> Any:
        return self._answer


_hosted: list[Envs] = []  # In a worker, the copies that it steps.


def _host(problem: Problem, count: int) -> None:
    _hosted.append(open_here(problem, count))


def _use_hosted(name: str, *arguments: Any) -> Any:
    return _use(_hosted[0], name, *arguments)


class _Remote:
    def __init__(self, problem: Problem, count: int) -> None:
        self._worker, self._busy = Worker(), True
        self._worker.send(_host, problem, count)

    def begin(self, name: str, *arguments: Any) -> None:
        self._busy = True
        self._worker.send(_use_hosted, name, *arguments)

    def finish(self) -> Any:
        answer = self._worker.receive()
        self._busy = False
        return answer

    def close(self) -> None:
        if not self._busy:
            with suppress(RunError):
                self.begin("close")
                self.finish()
        self._worker.stop()


class Group(Unrestorable):
    """Several `Envs` as one. All are set going before any is waited for."""

    def __init__(self, members: Sequence[_Local | _Remote]) -> None:
        self._members = members
        counts = self._ask_all("count", [()] * len(members))
        self.count, self._edges = sum(counts), np.cumsum(counts)[:-1]
        self.spaces: Spaces = self._ask_first("spaces")
        self.episode_steps: int | None = self._ask_first("episode_steps")
        self.step_seconds: float | None = self._ask_first("step_seconds")

    def seed(self, seeds: np.ndarray) -> None:
        self._share("seed", seeds)

    def reset(self, which: np.ndarray) -> np.ndarray:
        return np.concatenate(self._share("reset", which, skip_if_none=True))

    def step(self, actions: np.ndarray) -> Outcome:
        return Outcome(*map(np.concatenate, zip(*self._share("step", actions), strict=True)))

    def info(self) -> Mapping[str, Any]:
        return self._ask_first("info")

    def frame(self) -> np.ndarray:
        return self._ask_first("frame")

    def close(self) -> None:
        for member in self._members:
            member.close()

    def _share(self, name: str, rows: np.ndarray, skip_if_none: bool = False) -> list[Any]:
        parts = np.split(rows, self._edges)
        return self._ask_all(name, [None if skip_if_none and not part.any() else (part,) for part in parts])

    def _ask_first(self, name: str) -> Any:
        return self._ask_all(name, [()])[0]

    def _ask_all(self, name: str, arguments: Sequence[tuple[Any, ...] | None]) -> list[Any]:
        asked = [(member, given) for member, given in zip(self._members, arguments, strict=False) if given is not None]
        for member, given in asked:
            member.begin(name, *given)
        return [member.finish() for member, _ in asked]
