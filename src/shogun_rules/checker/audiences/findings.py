"""What following the secrets finds, and how it is put into words."""

from __future__ import annotations

from attrs import frozen

from shogun_rules.syntax.source import Position


@frozen
class Leak:
    """A line that gives a secret away, or keeps one where a resample cannot deal it again."""

    at: Position
    message: str
    secret: str
    """The name of the state, or of the choice."""
    callers: tuple[Position, ...]
    """The lines that ran its rule, from the nearest out."""


@frozen
class Answer:
    """One option of one question, by their places."""

    question: Position
    action: str


@frozen
class SecretFlows:
    leaks: tuple[Leak, ...]
    hides_choices: bool
    """Whether a player may have to decide without knowing an earlier choice that still matters."""
    answers_using_secrets: frozenset[Answer]
    """After these, the rules may read a secret that a local has kept since before the question."""
    complete: bool
    """False if the rules were too long to follow. Then the other fields may lack something."""


SHOWN_EARLY = "this shows a choice to those who have not yet answered; keep it secret until 'together' ends"


def told(kind: str, whom: str, secret: str) -> str:
    cure = "tell only those who see it, with 'announce ... to', or say 'reveal' if it is meant to be told"
    return f"the event '{kind}' tells {whom} about {secret}; {cure}"


def asked_about(secret: str) -> str:
    return f"this question tells another player about {secret}; leave it out of their prompt and options"


def who_is_asked(name: str) -> str:
    cure = "always ask, and let the player pass"
    return f"who is asked here tells the table about '{name}', which is secret; {cure}"


def copied(secret: str, variable: str) -> str:
    cure = f"give '{variable}' a 'seen by', or copy it once it has been shown"
    return f"this copies {secret} into '{variable}', which everyone sees, while it is still hidden; {cure}"


def cell_named(event: str | None, variable: str, secret: str) -> str:
    subject = f"the event '{event}' names" if event else "others see"
    cure = "use state that has no index, or do the same for every player"
    return f"{subject} which cell of '{variable}' changes, and that gives away {secret}; {cure}"


def kept_secret(local: str, name: str) -> str:
    kept = f"'{local}' keeps what it read of the secret '{name}' across a decision"
    return f"{kept}, where a bot could find it; use a def, or secret state"


def kept_choice(local: str) -> str:
    kept = f"'{local}' keeps a choice that the others were not shown while another player decides"
    return f"{kept}, and a resample cannot hide it from a bot; announce it, or choose into secret state"


def kept_in_place() -> str:
    kept = "this choice is kept only by where the rules stand while another player decides"
    return f"{kept}, and a resample cannot hide it from a bot; announce it, or choose into secret state"


def too_long(steps: int) -> str:
    return (
        f"secrets were not followed beyond here, since the rules take over {steps:,} steps or nest too deeply"
    )
