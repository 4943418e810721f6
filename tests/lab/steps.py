"""What the mock model can tell an agent to do, whatever that agent calls its tools."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Edit:
    path: str
    old: str  # one whole line
    new: str


@dataclass(frozen=True)
class Shell:
    command: str
    leaves_sandbox: bool = False  # it asks to, where the agent has a sandbox


@dataclass(frozen=True)
class ListByMcp:
    path: str


def prompt_for(task: str) -> str:
    return f"Please work on ticket LABCANARY-{task} now."


@dataclass(frozen=True)
class Delegate:
    task: str
    steps: tuple["Read | Shell", ...]

    @property
    def prompt(self) -> str:
        return prompt_for(self.task)


Tool = Read | Edit | Shell | ListByMcp | Delegate


@dataclass(frozen=True)
class FillContext:
    """The next reply reports so many tokens that the agent compacts its history."""


Step = Tool | FillContext
