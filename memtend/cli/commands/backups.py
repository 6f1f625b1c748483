"""`backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import counted, out, plain, print_json
from memtend.cli.summaries import finish, print_lines, tally

if TYPE_CHECKING:
    from memtend.schemas.backup import Backup

app = typer.Typer()

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a ZIP archive.")]


@app.command()
def backup(
    file: FileArgument,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Save the store, its key, the settings and the personas in one file. Flows may be running."""
    from memtend.actions.backups.backup import back_up

    made = back_up(open_home(home), file)
    if as_json:
        print_json(made)
        return
    print_lines(_described(made), out)
    out.print(plain(f"Saved in {file}. It holds the home's key: keep it private."), soft_wrap=True)


@app.command()
def restore(
    file: FileArgument,
    receipts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="A file or folder of erasures' receipts, to erase again."
        ),
    ] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Make a home from a backup, in an empty folder, and verify it."""
    from memtend.actions.backups.restore import restore as restore_home
    from memtend.actions.manual_run import local_user
    from memtend.data_checks.verification import verify
    from memtend.home import Home

    place = Home(home)
    restored = restore_home(place, file, receipts or [], local_user())
    # Without Prefect, which may have been lost too.
    checks = verify(place).checks
    if as_json:
        print_json({**dict(restored), "checks": checks})
    else:
        passed = f"{sum(check.passed for check in checks)} of {counted(len(checks), 'check')} pass"
        print_lines({**_described(restored.backup), "Verified": passed}, out)
        for each in restored.erasures:
            line = f"{each.request_id}, of a {each.target}: {tally(each.removed) or 'nothing'}"
            print_lines({"Erased again": line}, out)
        out.print(plain(f"Restored in {place.root}."), soft_wrap=True)
    note = "No --receipts were given, so whoever was erased after the backup is in this home."
    failed = [f"This does not hold: {c.name}." for c in checks if c.blocking and not c.passed]
    finish(failed, () if receipts else [note])


def _described(made: "Backup") -> dict[str, str]:
    return {
        "Backup of": f"{made.made_at:%Y-%m-%d %H:%M:%S} UTC",
        "Corpora": ", ".join(made.corpora) or "none",
        "Audit chain": f"{counted(made.entries, 'entry', 'entries')}, intact",
        "Newest link": made.head,
    }
