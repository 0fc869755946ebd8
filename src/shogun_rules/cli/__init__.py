"""The `shogun-rules` command. Each subcommand is the `command` of its own module, imported only when run."""

from __future__ import annotations

from importlib import import_module
from typing import Any

try:
    import click
except ModuleNotFoundError:  # The engine can be installed alone.
    raise SystemExit('The commands need the full install. In the checkout, run: pip install "."') from None

from shogun_rules.cli.failures import reported, tolerant_streams
from shogun_rules.cli.progress import notices_shown
from shogun_rules.syntax.suggest import did_you_mean

# Summed up here, so that `--help` imports none of them.
_COMMANDS = {
    "list": "List the shipped games and variants.",
    "new": "Write a commented variant, or a small game, to start from.",
    "hooks": "Find the rules, defs and constants that a house rule can change.",
    "check": "Find faults in the rules without playing.",
    "format": "Lay rule files out in the one standard way.",
    "test": "Run the scenarios.",
    "playtest": "Search generated games for faults.",
    "diff": "Show what variants change, or how two rulesets differ.",
    "validate": "Run check, test, playtest and diff, and give a verdict.",
    "assumptions": "List the values and rulings marked 'assumed', as a checklist.",
    "sheets": "Edit the tables, graphs and constants in a spreadsheet.",
    "simulate": "Let bots play many games.",
    "compare": "Measure a game against its variants.",
    "play": "Play in the terminal, against bots or hot-seat.",
    "serve": "Play in the browser, with friends and bots.",
    "replay": "Step through a saved game.",
    "rulebook": "Write out the rules in force, for people.",
    "lsp": "Run the language server, for an editor.",
    "protocol": "Serve the library as JSON lines on standard input and output.",
    "types": "Write TypeScript and Python types for views and events.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"There is no command '{args[0]}'{did_you_mean(args[0][:100], _COMMANDS) or '.'}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        tolerant_streams()
        ctx.meta["as_json"] = "--json" in args
        with reported(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reported(ctx), notices_shown():
            return super().invoke(ctx)


@click.group(
    "shogun-rules",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 all is well, 1 the rules or the save have a fault, 2 wrong usage or a file that "
    "cannot be read or written.",
)
@click.version_option(package_name="shogun-rules", message="%(package)s %(version)s")
def main() -> None:
    """Play, test and measure board games that are written as rules.

    Most commands take RULES: the name of a shipped game, or the path of a game or variant.
    """
