"""What every task needs around its stage."""
