"""Plays a scenario in a testbed, and leaves a recording in a folder."""
import contextlib
import dataclasses
import json
import random
import re
import shlex
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lab import project
from lab.agents import SHELL_TOOLS, Agent
from lab.audit import auditing
from lab.scenarios import Launch, Scenario
from lab.steps import Delegate, Edit, FillContext, ListByMcp, Step, prompt_for
from lab.testbed import HOME, Testbed, read_requests
from lab.verdict import CONFIG
from support.network import SERVER
from support.program import Json, Program
from support.sensor import Sensors

OTLP_SINK = f"http://{SERVER}:4318"
SENSOR_PORT = 4319  # to which the mock passes those logs on
LONGEST_SILENCE = 240  # seconds without a request for the model, before a run is given up


@dataclass(frozen=True)
class Bench:
    program: Program
    modules: Path
    audit_lock: Path


def compile_tasks(agent: Agent, task: str, steps: Sequence[Step]) -> dict[str, list[Json]]:
    """The mock's replies for a task and those that it delegates. The last calls no tool."""
    tasks: dict[str, list[Json]] = {task: []}
    reply: Json = {}
    for step in steps:
        if isinstance(step, FillContext):
            reply["tokens"] = agent.full_context
            continue
        if isinstance(step, Delegate):
            tasks |= compile_tasks(agent, step.task, step.steps)
        name, arguments = agent.call(step)
        tasks[task].append({**reply, "call": {"name": name, "input": arguments}})
        reply = {}
    tasks[task].append({})
    return tasks


def progress(testbed: Testbed, task: str) -> Iterator[None]:
    """Yields a few times a second until the mock has been asked for the task's last reply."""
    began = time.time()
    while True:
        turns = [each for each in read_requests(testbed.folder) if "step" in each]
        if any(turn["task"] == task and turn["last"] for turn in turns):
            return
        if time.time() - max([began, *(turn["time"] for turn in turns)]) > LONGEST_SILENCE:
            raise RuntimeError(f"the agent stopped after {len(turns)} turns")
        time.sleep(0.5)
        yield


def sit_at_terminal(testbed: Testbed, launch: Launch, task: str, command: str) -> None:
    """A person starts the agent, says yes to what it asks after 2 to 20 s, and leaves."""
    testbed.shell(f"cd {project.PROJECT_FOLDER}; tmux -L {task} new -d -x 140 -y 50 "
                  f"{shlex.quote(command + '; sleep 600')}", launch.agent.variables)
    screen = ""
    try:
        for _ in progress(testbed, task):
            screen = testbed.terminal(task, "capture-pane", "-p")
            if re.search(launch.agent.question, screen):
                time.sleep(min(2 + random.expovariate(1 / 5), 20))
                testbed.terminal(task, "send-keys", "Enter")
                time.sleep(0.5)
        time.sleep(7)  # to read the answer
    finally:
        (testbed.folder / f"{task}.out").write_text(screen)
        testbed.terminal(task, "kill-server")


def play(testbed: Testbed, launch: Launch, task: str) -> None:
    agent = launch.agent
    form = {"headless": agent.headless, "interactive": agent.interactive, "background": "--bg {}"}
    command = " ".join([agent.program, form[launch.mode].format(shlex.quote(prompt_for(task))),
                        agent.bypass if launch.bypass else ""])
    if launch.mode == "interactive":
        sit_at_terminal(testbed, launch, task, command)
        return
    output = testbed.shell(f"cd {project.PROJECT_FOLDER}; {command}", agent.variables)
    (testbed.folder / f"{task}.out").write_text(output)
    for _ in progress(testbed, task):
        pass
    if launch.mode == "background":
        time.sleep(5)  # for the last reply


@contextlib.contextmanager
def watching(testbed: Testbed, bench: Bench) -> Iterator[None]:
    with contextlib.closing(Sensors(bench.program, testbed.scratch)) as sensors:
        sensor = sensors.start("watch", "--format", "json", "--threads", 1, "-i", "span", "--feed",
                               testbed.folder / "audit.log", config=CONFIG,
                               prefix=testbed.internet.prefix)
        collector = sensors.start("watch", "--format", "json", "--listen", SENSOR_PORT,
                                  config=CONFIG, name="collector", prefix=testbed.internet.prefix)
        yield
        (testbed.folder / "watch.jsonl").write_text(sensor.stop().stdout)
        (testbed.folder / "collector.jsonl").write_text(collector.stop().stdout)


def prepare(testbed: Testbed, scenario: Scenario, tasks: Sequence[str]) -> None:
    provider = dataclasses.asdict(scenario.provider)
    script: Json = {**provider, "speed": provider, "shell_tools": SHELL_TOOLS, "tasks": {}}
    files = project.home_files(random.Random(scenario.seed))
    for task, launch in zip(tasks, scenario.launches):
        script["tasks"] |= compile_tasks(launch.agent, task, launch.steps)
        uses_mcp = any(isinstance(step, ListByMcp) for step in launch.steps)
        files |= launch.agent.settings(uses_mcp, OTLP_SINK if scenario.otlp else None)
    testbed.start_servers(script)
    testbed.add_clients(scenario.more_clients)
    testbed.furnish_home(files)
    testbed.shell(project.SET_UP)


def check_edits(testbed: Testbed, scenario: Scenario) -> None:
    """An agent may refuse a step, and then the script is not the truth."""
    for step in (step for launch in scenario.launches for step in launch.steps):
        if isinstance(step, Edit):
            if step.new not in (testbed.home / Path(step.path).relative_to(HOME)).read_text():
                raise RuntimeError(f"the agent did not edit {step.path}")


def record(bench: Bench, scenario: Scenario, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    tasks = [f"task{number}" for number in range(len(scenario.launches))]
    with contextlib.ExitStack() as cleanup:
        testbed = Testbed(cleanup, folder, bench.modules, scenario.link)
        prepare(testbed, scenario, tasks)
        cleanup.enter_context(testbed.capturing())
        if scenario.audited:
            (folder / "audit.log").touch(0o600)
            cleanup.enter_context(watching(testbed, bench))
            cleanup.enter_context(auditing(testbed, bench.audit_lock))
        if scenario.script:
            testbed.shell(f"cd {project.PROJECT_FOLDER}; {scenario.script}")
        with ThreadPoolExecutor(len(tasks) if scenario.at_once else 1) as pool:
            list(pool.map(play, [testbed] * len(tasks), scenario.launches, tasks))
        check_edits(testbed, scenario)
        if scenario.more_clients:
            shutil.copy(testbed.home / "clients.jsonl", folder)
    for request in read_requests(folder):
        if "error" in request:
            raise RuntimeError(f"the mock provider says: {request['error']}")
    (folder / "truth.json").write_text(json.dumps({
        "agents": {name: dataclasses.asdict(each) for name, each in scenario.expected.items()},
        "launched": [launch.agent.name for launch in scenario.launches], "loop": scenario.loop},
        indent=1))
