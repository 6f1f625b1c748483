"""`token`: who may use the HTTP API and the review page."""

from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import err, out, print_json, print_table
from memtend.schemas.server import TokenRole

app = typer.Typer(help="Create, list and revoke tokens for `memtend serve`.")

NameArgument = Annotated[
    str,
    typer.Argument(metavar="NAME", help="The token's name, which the audit log keeps for good."),
]


@app.command()
def create(
    name: NameArgument,
    corpus: Annotated[list[str], Option(help="A corpus that it opens. Repeat for more.")],
    role: Annotated[
        TokenRole,
        Option(
            help="read recalls; suggest also hands things in; write also remembers, corrects, "
            "deletes and erases; operate is suggest and the page; monitor reads only /metrics."
        ),
    ] = TokenRole.READ,
    subject: Annotated[str | None, Option(help="Bind it to this user id.")] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Make a token and print its secret, which is shown only this once."""
    from memtend.store.database import Store
    from memtend.store.tables import tokens

    with Store(open_home(home)).write(published=False) as tx:
        secret = tokens.create(tx, name, role, corpus, subject)
        token = tokens.by_digest(tx)[tokens.digest(secret)]
    if as_json:
        print_json({**dict(token), "secret": secret})
    else:
        print(secret)
        err.print(f"That is the token {name}. Keep it now: it is not stored.", style="dim")


@app.command("list")
def list_(
    home: options.HomeOption = options.DEFAULT_HOME, as_json: options.JsonOption = False
) -> None:
    """List the tokens, without their secrets."""
    from memtend.store.database import Store
    from memtend.store.tables import tokens

    with Store(open_home(home)).read() as tx:
        every = list(tokens.by_digest(tx).values())
    if as_json:
        print_json(every)
        return
    print_table(
        ["token", "role", "corpora", "subject", "created"],
        ((t.name, t.role, ", ".join(t.corpora), t.subject, t.created_at.date()) for t in every),
    )


@app.command()
def revoke(
    name: NameArgument,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Remove a token. Running servers refuse its next request."""
    from memtend.store.database import Store
    from memtend.store.tables import tokens

    with Store(open_home(home)).write(published=False) as tx:
        tokens.revoke(tx, name)
    if as_json:
        print_json({"revoked": name})
    else:
        out.print(f"Revoked {name}.")
