"""The `memtend` command. Commands import what they need, so that `--help` stays quick."""
