"""Judge: memories meet their nearest neighbours, and the verdicts become a plan."""
