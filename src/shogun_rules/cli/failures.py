"""How a command ends when something goes wrong: a message or JSON, an exit status, and no traceback."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import attrs
import click

from shogun_rules.cli.common import print_json
from shogun_rules.errors import Error, RulesError, RulesNotFound, SaveError, UsageError, printable

FAULT = 1
USAGE = 2
INTERNAL = 70
WORKERS_LOST = 71
INTERRUPTED = 130
PIPE_CLOSED = 141


def tolerant_streams() -> None:
    """Set the standard streams so that text in any script can be read and written in any locale."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError, ValueError):
                # An ASCII stream tells only that no locale is set.
                unset = codecs.lookup(stream.encoding).name == "ascii"
                errors = "replace" if stream is sys.stdin else "backslashreplace"
                stream.reconfigure(encoding="utf-8" if unset else stream.encoding, errors=errors)


@contextmanager
def reported(ctx: click.Context) -> Iterator[None]:
    try:
        with _explained(ctx):
            yield
    except OSError as error:  # Not even the message could be written.
        _drop_output()
        ctx.exit(PIPE_CLOSED if isinstance(error, BrokenPipeError) else USAGE)


@contextmanager
def _explained(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except (KeyboardInterrupt, click.Abort):
        _fail(ctx, "interrupted", "Interrupted.", INTERRUPTED)
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        kind = "usage" if error.exit_code == USAGE else "fault"
        _fail(ctx, kind, error.format_message() if _as_json(ctx) else shown.getvalue(), error.exit_code)
    except RulesNotFound as error:
        _fail(ctx, "not_found", "\n".join(f"{d.path}: {d.message}" for d in error.diagnostics), USAGE)
    except RulesError as error:
        _fail(ctx, "rules", str(error), FAULT, [attrs.asdict(d) for d in error.diagnostics])
    except UsageError as error:
        _fail(ctx, "usage", str(error), USAGE)
    except Error as error:
        _fail(ctx, "save" if isinstance(error, SaveError) else "fault", str(error), FAULT)
    except OSError as error:
        reason = error.strerror or str(error)
        _fail(ctx, "file", f"{error.filename}: {reason}" if error.filename else reason, USAGE)
    except Exception as error:
        if os.environ.get("SHOGUN_RULES_DEBUG"):
            raise
        advice = "This is a fault in shogun-rules. Set SHOGUN_RULES_DEBUG=1 to see where."
        _fail(ctx, "internal", f"Internal error: {error!r:.300}\n{advice}", INTERNAL)


def _as_json(ctx: click.Context) -> bool:
    return bool(ctx.meta.get("as_json"))


def _fail(
    ctx: click.Context,
    kind: str,
    message: str,
    status: int,
    diagnostics: list[dict[str, object]] | None = None,
) -> NoReturn:
    if _as_json(ctx):
        print_json(
            {"ok": False, "error": {"kind": kind, "message": message}, "diagnostics": diagnostics or []}
        )
    else:
        click.echo(printable(message.rstrip()), err=True)
    sys.stdout.flush()
    ctx.exit(status)


def _drop_output() -> None:
    """Discard buffered output, which Python would try to write again, and complain of, as it exits."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
