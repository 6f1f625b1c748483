"""Small learnt heads over the models. `python -m training` makes their weights."""
