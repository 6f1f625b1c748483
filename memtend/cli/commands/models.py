"""`models`: getting the small models ready ahead of their first use."""

import typer

from memtend.cli import options
from memtend.cli.output import out, plain, print_json

app = typer.Typer()


@app.command()
def models(
    home: options.HomeOption = options.DEFAULT_HOME, as_json: options.JsonOption = False
) -> None:
    """Download and prepare the models that the settings need, and say which folder holds them."""
    from memtend.home import Home
    from memtend.models.files import ENCODER, INFERENCE, NAMES, files_of, models_folder
    from memtend.settings import corpora_named

    place = Home(home)
    policies = [place.policy(name) for name in (None, *corpora_named(place.settings))]
    needed = {ENCODER, INFERENCE, *(policy.embedding.model for policy in policies)}
    names = sorted(needed | {NAMES for policy in policies if policy.local_models})
    for name in names:
        files_of(name)
    if as_json:
        print_json({"folder": models_folder(), "models": names})
    else:
        out.print(plain("\n".join([f"Ready in {models_folder()}:", *names])), soft_wrap=True)
