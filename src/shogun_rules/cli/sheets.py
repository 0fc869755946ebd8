"""`shogun-rules sheets export` and `shogun-rules sheets import`"""

from __future__ import annotations

from pathlib import Path

import click

from shogun_rules.cli.common import (
    Chosen,
    command_line,
    json_option,
    print_json,
    rules_arguments,
    say,
    write_atomically,
)
from shogun_rules.cli.outputs import OutputPath, Writes
from shogun_rules.engine.api import inspect
from shogun_rules.sheets import export_sheets, import_sheets
from shogun_rules.sources.describing import rules_json
from shogun_rules.validation.starter import variant_name
from shogun_rules.words import counted


@click.group("sheets")
def command() -> None:
    """Edit the tables, graphs and constants in a spreadsheet."""


def _arguments(chosen: Chosen) -> list[str]:
    """The same rules, for the next command."""
    variants = [word for variant in chosen.variants for word in ("--variant", variant)]
    return [chosen.source, *variants, *(f"--search-path={place}" for place in chosen.search_path)]


@command.command("export")
@rules_arguments
@click.argument("target", type=OutputPath(Writes.SHEETS))
@json_option
def export(chosen: Chosen, target: Path, as_json: bool) -> None:
    """Write every table, graph and constant as sheets.

    TARGET is a workbook that ends in .xlsx, or a folder for one CSV file a sheet. No file is replaced.
    """
    rules = chosen.load()
    paths = export_sheets(rules, target)
    if as_json:
        print_json({"rules": rules_json(inspect(rules).bundle), "files": list(map(str, paths))})
        return
    what = target if paths == [target] else f"{counted(len(paths), 'file')} in {target}"
    again = command_line("sheets", "import", *_arguments(chosen), str(target), "--out", "my_box.rules")
    say(f"Wrote {what}. Make your edits, and then run:\n  {again}")


@command.command("import")
@rules_arguments
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=OutputPath(Writes.VARIANT), metavar="FILE", help="The variant to write."
)
@click.option("--encoding", metavar="NAME", help="The encoding of CSV files that are not Unicode.")
@json_option
def import_(chosen: Chosen, source: Path, out: Path, encoding: str | None, as_json: bool) -> None:
    """Write the variant that makes the rules match the sheets.

    SOURCE is a workbook, a folder of CSV files, or one CSV file. A sheet that is left out changes nothing.
    """
    rules = chosen.load()
    imported = import_sheets(rules, source, variant_name(out), encoding)
    write_atomically(out, imported.text)
    if as_json:
        notes = [note.place._asdict() | {"message": note.message} for note in imported.notes]
        about = rules_json(inspect(rules).bundle)
        print_json({"rules": about, "path": str(out), "counts": imported.counts, "notes": notes})
        return
    for note in imported.notes:
        say(f"Note: {note}", "yellow")
    if imported.counts:
        counts = ", ".join(f"{kind}: {count:,}" for kind, count in imported.counts.items())
        validate = command_line("validate", *_arguments(chosen), "--variant", str(out))
        say(f"Wrote {out} ({counts}). To try it, run:\n  {validate}")
    else:
        say(f"No differences. Wrote {out}, which changes nothing.")
