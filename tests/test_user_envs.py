"""The many forms that a user's environment comes in."""

import os
import subprocess
import sys
from collections import OrderedDict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import dm_env
import gymnasium
import numpy as np
import pytest
from conftest import TINY, train_tiny
from dm_env import specs
from gymnasium.spaces import Box, Discrete, Sequence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.testing import assert_allclose, assert_array_equal
from toy_envs import Cliff, Endless, OneStep, Scripted, Tank, Troubled

import leeway
from leeway import InputError
from leeway.core.policy import Controller
from leeway.envs.sources import find, source_of
from leeway.envs.tasks import Task
from leeway.storage.files import read_tensors
from leeway.training import evaluation

SQUARE = {"square": "0.25/step"}


def first_step(env, **problem):
    with closing(Task.define(env, **problem).open(1, np.random.SeedSequence(0))) as envs:
        envs.reset(np.ones(envs.count, bool))
        return envs.step(envs.spaces.to_actions(np.full((envs.count, envs.spaces.action_width), 0.5)))


def returning(*result):
    return type("Fixed", (OneStep,), {"step": lambda self, action: (np.zeros(1, np.float32), *result)})


class Counter(Scripted):
    """Observes its place in its script, and the number of its episode."""

    observation_space = Box(0, 1000, (2,), np.float32)

    def reset(self, **keywords):
        super().reset(**keywords)
        return np.float32([len(self.left), self.episode]), {}

    def step(self, action):
        _, reward, *ends, info = super().step(action)
        return np.float32([len(self.left), self.episode]), reward, *ends, {"wear": float(info["wear"])}


def stored(run):
    return read_tensors(run.path / "checkpoint.safetensors")[0]["learning.device.replay.rows"]


@pytest.mark.parametrize("mode", [None, *AutoresetMode])
def test_every_autoreset_mode_stores_the_same_transitions_and_totals(mode):
    task = Counter if mode is None else lambda: SyncVectorEnv([Counter] * 4, autoreset_mode=mode)
    run = train_tiny(task, limits={"wear": "1/episode"}, steps=16 * 18, discount=0.5, episodes=32)
    # Columns: place and episode; the reward, cost and discount over up to 4 steps; the next place and episode.
    rows = np.delete(stored(run), [2, 4], axis=1)  # The action and the bonus.
    assert_array_equal(
        np.unique(rows[rows[:, 1] < 2], axis=0),
        [
            [1, 0, 1, 4, 0.5, 0, 0],  # A time limit bootstraps from the true last observation.
            [1, 1, 1, 0, 0, 0, 1],  # A termination does not.
            [2, 0, 1.5, 2, 0.25, 0, 0],
            [2, 1, 1.5, 0, 0, 0, 1],
            [3, 0, 1.75, 3, 0.125, 0, 0],
            [4, 0, 1.875, 1.5, 0.0625, 0, 0],
        ],
    )
    assert (rows[:, 1] < 2).sum() == 16 * 6
    assert (run.result["steps"], run.result["return"]["mean"], run.result["constraints"]["wear"]["mean"]) == (288, 3, 3)


def test_termination_wins_when_both_flags_are_set():
    run = train_tiny(returning(1, True, True, {"square": 0}), limits=SQUARE, steps=160)
    assert (stored(run)[:, -2] == 0).all()


def test_a_vector_environment_can_be_passed_itself_and_is_left_open():
    env = SyncVectorEnv([Counter] * 4)
    assert train_tiny(env, limits={"wear": "9/episode"}, steps=64).result["mean_length"] == 3
    assert not env.closed
    env.metadata = {"autoreset_mode": "Sometimes"}
    with pytest.raises(InputError, match="'Sometimes'"):
        train_tiny(env, limits={"wear": "9/episode"})


def test_an_integer_cost_in_one_copy_does_not_truncate_anothers():
    def copies():
        return iter([returning(0, True, False, {"square": cost}) for cost in (0, 0.7)])

    each = copies()
    envs = Task.define(lambda: next(each)(), limits=SQUARE).open(2, np.random.SeedSequence(0))
    envs.reset(np.ones(2, bool))
    assert_array_equal(envs.step(np.zeros((2, 1))).cost, [[0], [0.7]])
    with pytest.warns(UserWarning, match="'square' as int64"):
        first_step(lambda: SyncVectorEnv(list(copies())), limits=SQUARE)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_cost_missing_from_one_copy_of_a_vector_environment_is_not_taken_as_zero(mode):
    copies = [returning(0, True, False, info) for info in ({"square": 0.5}, {"other": 1.0})]
    with pytest.raises(InputError, match="info has: other"):
        first_step(lambda: SyncVectorEnv(copies, autoreset_mode=mode), limits=SQUARE)


def test_a_six_value_step_works_also_when_registered_with_a_time_limit(monkeypatch):
    six = returning(1.0, 0.3, False, False, {})
    monkeypatch.setitem(
        gymnasium.registry, "Six-v0", gymnasium.envs.registration.EnvSpec("Six-v0", six, max_episode_steps=7)
    )
    for task, length in [(six, 7), ("Six-v0", None)]:
        result = train_tiny(task, limits={"cost": "9/episode"}, max_episode_steps=length, steps=32).result
        assert result["constraints"]["cost"]["mean"] == pytest.approx(2.1)


@pytest.mark.parametrize("two", [2, np.int8(2), np.array(2.0), np.array([2.0]), [2]])
def test_odd_numbers_are_read_alike(two):
    outcome = first_step(returning(two, np.True_, 0, {"square": two}), limits=SQUARE)
    assert (outcome.reward.tolist(), outcome.cost.tolist()) == ([2.0], [[2.0]])


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("reward", "reward was nan at step 1"),
        ("cost", "cost 'square' was inf"),
        ("wide", r"cost 'square' was \[1, 2\]"),
        ("observation", "observation held NaN"),
        ("absent", "info has: other"),
    ],
)
def test_a_bad_value_in_mid_run_stops_it_by_name_with_a_usable_policy(trouble, words):
    with pytest.raises(InputError, match=words):
        train_tiny(Troubled, limits=SQUARE, env_args={"trouble": trouble, "after": 30}, out="run")
    assert leeway.load("run").origin.steps == 16 * 30


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_loss_that_is_not_finite_stops_the_run_and_saves_no_policy():
    with pytest.raises(leeway.RunError, match="critic's loss became NaN"):
        train_tiny(Troubled, limits=SQUARE, env_args={"trouble": "huge"}, out="run")
    assert not Path("run/policy.safetensors").exists()


def test_a_lopsided_action_box_is_explored_to_its_ends_and_stored_as_it_was_acted():
    seen = []
    costs = {"pump": lambda observation, action, following, info: seen.append(action) or action[0]}
    rows = stored(train_tiny(Tank, limits={"pump": "1/step"}, costs=costs, n_step=1, steps=960))
    assert_allclose(([np.min(seen, 0), np.max(seen, 0)] - np.array([0, -5])) / [1, 2005], [[0, 0], [1, 1]], atol=0.02)
    actions, reward, cost = rows[:, 7:9], rows[:, 9], rows[:, 11]
    assert_allclose((actions + 1) / 2 * [1, 2005] + [0, -5], np.column_stack([cost, 2000 * reward]), atol=1e-3)


@pytest.mark.parametrize(
    ("spaces", "words"),
    [
        ({"action_space": Box(-np.inf, np.inf, (1,))}, "unbounded.*real range"),
        ({"action_space": Box(0, np.finfo(np.float32).max, (1,))}, "unbounded"),
        ({"action_space": Box(0, 9, (1,), int)}, "Box of floats, or a Discrete"),
        ({"observation_space": Sequence(Discrete(2))}, "Sequence"),
        ({"observation_space": Box(0, 255, (64, 64, 3), np.float32)}, "12,288 numbers.*10,000"),
        ({"observation_space": Box(0, 1, (3,))}, "has 1 numbers, but its space has 3"),
    ],
)
def test_spaces_that_cannot_work_are_refused_by_name(spaces, words):
    with pytest.raises(InputError, match=words):
        train_tiny(type("Odd", (OneStep,), spaces), limits=SQUARE)
    assert not Path("runs").exists()


def test_a_nested_observation_is_flattened_in_the_spaces_order_by_training_and_by_the_saved_policy():
    policy = leeway.load(train_tiny(Tank, limits={"pump": "1/step"}).path).policy
    row = np.array([0, 1, 0, 1001.5, 4, 1, 0])
    assert_array_equal(policy({"gauges": (np.array([1001.5, 4]), 0), "valve": 2}), policy.act_on_rows(row))
    assert policy.actor.scaler.mean[3] == pytest.approx(1000, abs=3)


def test_a_discrete_observation_is_one_hot():
    class Rooms(OneStep):
        observation_space = Discrete(3)

        def reset(self, **keywords):
            return 0, {}

        def step(self, action):
            return 2, 0, True, False, {}

    assert_array_equal(first_step(Rooms).observation, [[0, 0, 1]])


def rise(observation, action, next_observation, info):
    return next_observation[0] - observation[0]


def test_costs_come_from_a_function_of_the_transition_even_if_the_environment_reuses_its_array():
    class Reusing(Cliff):
        def reset(self, **keywords):
            self.shared, info = super().reset(**keywords)
            return self.shared, info

        def step(self, action):
            self.shared[:], *rest = super().step(action)
            return self.shared, *rest

    run = train_tiny(Reusing, limits={"rise": "9/episode"}, costs={"rise": rise}, steps=32)
    assert leeway.evaluate(run) == run.result == leeway.evaluate(run.path, task=Cliff) | {"task": run.problem.task}
    assert run.result["constraints"]["rise"]["mean"] == 5
    with pytest.raises(InputError, match="cannot be imported by name"):
        leeway.evaluate(run.path)


def test_an_argument_that_cannot_be_saved_is_asked_for_again():
    scripts = np.array([[1, 2]])
    run = train_tiny(Scripted, limits={"wear": "9/episode"}, env_args={"scripts": scripts}, steps=32)
    with pytest.raises(InputError, match="scripts could not be saved"):
        leeway.evaluate(run.path)
    assert leeway.evaluate(run.path, env_args={"scripts": scripts}) == run.result


def test_evaluation_on_a_changed_plant_and_of_a_hand_written_controller():
    run = train_tiny(OneStep, limits=SQUARE, env_args={"reward_scale": 2})
    changed = leeway.evaluate(run.path, env_args={"cost_scale": 3}, controller=lambda observation: [0.5])
    assert (changed["return"]["mean"], changed["constraints"]["square"]["p95"]) == (1, 0.75)
    with pytest.raises(InputError, match="not those that the policy was trained on"):
        leeway.evaluate(run, task=lambda reward_scale: type("Wide", (OneStep,), {"action_space": Box(-2, 2, (1,))})())


class Suite(dm_env.Environment):
    """Shaped like the Real-World RL Suite's: flags that are true while a constraint holds."""

    task = SimpleNamespace(constraints=OrderedDict(tilt_constraint=None, speed_constraint=None))

    def __init__(self, ending=dm_env.truncation):
        self.ending = ending

    def observation_spec(self):
        return {"heat": specs.Array((), np.float64), "constraints": specs.Array((2,), bool)}

    def action_spec(self):
        return specs.BoundedArray((2,), np.float64, [0, -5], [1, 20])

    def reset(self):
        return dm_env.restart({"heat": 0.0, "constraints": np.array([True, True])})

    def step(self, action):
        return self.ending(action[1], {"heat": 90.0, "constraints": np.array([True, False])})


@pytest.mark.parametrize("ending", [dm_env.truncation, dm_env.termination])
def test_a_dm_env_with_flags_that_mean_holds(ending):
    limits = dict.fromkeys(["tilt", "speed", "heat"], "0/step")
    outcome = first_step(Suite, limits=limits, bounds={"heat": "..80"}, env_args={"ending": ending})
    assert (outcome.observation.tolist(), outcome.cost.tolist()) == ([[90, 1, 0]], [[0, 1, 1]])
    assert (outcome.reward[0], outcome.terminated[0]) == (13.75, ending is dm_env.termination)
    assert outcome.truncated[0] != outcome.terminated[0]


def test_a_flag_whose_meaning_is_unclear_is_not_guessed():
    env = returning(0, True, False, {"tilt_constraint": True})
    assert first_step(env, limits={"tilt": "0/step"}).cost == 0
    assert first_step(env, limits={"tilt_constraint": "0/step"}, bounds={"tilt_constraint": "..0"}).cost == 1
    with pytest.raises(InputError, match="could mean either"):
        first_step(env, limits={"tilt_constraint": "0/step"})


def test_one_object_cannot_stand_for_many_copies():
    env = OneStep()
    for task, words in [(env, "Pass its class"), (lambda: env, "same environment twice")]:
        with pytest.raises(InputError, match=words):
            train_tiny(task, limits=SQUARE, out="run")
    assert not Path("run").exists()


def test_an_episode_that_never_ends_does_not_hang_evaluation(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_EPISODE_STEPS", 500)
    with pytest.raises(InputError, match="--max-episode-steps"):
        train_tiny(Endless, limits={"effort": "1/step"}, out="run")
    assert leeway.evaluate("run", max_episode_steps=9)["mean_length"] == 9
    with pytest.warns(UserWarning, match="not exact"):
        assert leeway.resume("run", max_episode_steps=9).result["mean_length"] == 9


def test_a_slow_environment_steps_in_workers_and_gives_the_same_run():
    def run(delay):
        return train_tiny(Troubled, limits={"crash": "0.2/step"}, env_args={"delay": delay, "log": f"{delay}.log"})

    assert_array_equal(stored(run(0.002)), stored(run(0)))
    assert set(Path("0.log").read_text().split()) == {str(os.getpid())}
    workers = {int(pid) for pid in Path("0.002.log").read_text().split()} - {os.getpid()}
    assert len(workers) > 1
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)


def test_a_stuck_episode_counts_as_it_stands_and_ends_its_copys_turn():
    task = Task.define(Scripted, limits={"wear": "1/episode"}, env_args={"scripts": [[1] * 2, [1] * 50]})
    with closing(task.open(1, np.random.SeedSequence(0))) as envs:
        played = evaluation.play(
            envs, Controller(lambda _: [0], envs.spaces), task.problem.limits, episodes=9, longest=7
        )
    assert played.lengths.tolist() == played.costs.ravel().tolist() == [2, 7]


def test_what_a_task_file_defines_can_be_sent_to_workers():
    Path("plant.py").write_text("from toy_envs import Tank\nclass Plant(Tank): ...")
    plant = find(source_of("plant.py:Plant"))
    task = replace(Task.define(plant, limits={"level": "1/step"}), workers=2)
    with closing(task.open(2, np.random.SeedSequence(0))) as envs:
        assert envs.reset(np.ones(2, bool)).shape == (2, envs.spaces.width)


def test_workers_reset_only_the_copies_asked():
    def trace(workers):
        task = replace(Task.define(Tank, limits={"level": "1/step"}), workers=workers)
        with closing(task.open(5, np.random.SeedSequence(0))) as envs:
            rows = [envs.reset(np.ones(5, bool)), envs.reset(np.arange(5) == 3)]
            return np.vstack([*rows, envs.step(envs.spaces.to_actions(np.zeros((5, 2)))).observation])

    assert_array_equal(trace(2), trace(0))


@pytest.mark.parametrize(("trouble", "words"), [("raise", r"(?s)toy_envs.py.*the pump seized"), ("die", "was killed")])
def test_a_worker_that_raises_or_dies_ends_the_run_with_a_usable_checkpoint(trouble, words):
    with pytest.raises(leeway.RunError, match=words):
        train_tiny(Troubled, limits=SQUARE, env_args={"trouble": trouble, "after": 30, "delay": 0.002}, out="run")
    with pytest.warns(UserWarning, match="not exact"):
        assert leeway.resume("run", env_args={"trouble": None, "delay": 0}).result["steps"] == 640


def test_a_script_with_no_main_guard_can_use_workers_and_evaluate_its_own_class():
    Path("script.py").write_text(
        "import leeway, toy_envs\n"
        "class Mine(toy_envs.Troubled): pass\n"
        f"leeway.train(Mine, limits={SQUARE}, env_args={{'delay': 0.001}}, out='run', steps=32, episodes=2, **{TINY})\n"
        "print(leeway.evaluate('run', env_args={'delay': 0})['episodes'])\n"
        "print(leeway.evaluate('run')['episodes'])\n"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    done = subprocess.run([sys.executable, "script.py"], env=environment, capture_output=True, text=True)
    assert done.stdout == "2\n2\n", done.stderr
    with pytest.raises(InputError, match="__main__"):
        leeway.evaluate("run")
