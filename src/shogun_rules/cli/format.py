"""`shogun-rules format`"""

from __future__ import annotations

import errno
import os
from pathlib import Path

import attrs
import click

from shogun_rules.cli.common import json_option, print_json, say, write_atomically
from shogun_rules.editor.formatter import format_file, rule_files
from shogun_rules.errors import Diagnostic, RulesError, UsageError
from shogun_rules.words import counted


@click.command("format")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and exit with status 1 if a file would change.")
@json_option
def command(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """Lay rule files out in the one standard way.

    Each of PATHS is a rule file, or a folder to search. Only white space changes, and a file that does not
    parse is left as it is.
    """
    files = list(dict.fromkeys(rule_files(paths)))
    if not files:
        raise UsageError(f"there is no rule file in {', '.join(map(str, paths))}")
    changed: dict[Path, bytes] = {}
    faults: list[Diagnostic] = []
    for path in files:
        try:
            if (data := format_file(path)) is not None:
                changed[path] = data
        except RulesError as error:
            faults += error.diagnostics
    if not check:
        _write(changed)
    ok = not faults and not (check and changed)
    if as_json:
        diagnostics = list(map(attrs.asdict, faults))
        print_json(
            {"ok": ok, "files": len(files), "changed": list(map(str, changed)), "diagnostics": diagnostics}
        )
    else:
        verb = "would change" if check else "changed"
        for line in (*faults, *(f"{path}: {verb}" for path in changed)):
            say(line)
        errors = f", {counted(len(faults), 'error')}" if faults else ""
        say(
            f"{counted(len(files), 'file')}: {len(changed) or 'none'} {verb}{errors}",
            "green" if ok else "red",
        )
    click.get_current_context().exit(0 if ok else 1)


def _write(changed: dict[Path, bytes]) -> None:
    # Replacing a file needs only its folder's permission, so its own is tested first.
    for path in changed:
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    for path, data in changed.items():
        write_atomically(path, data)
