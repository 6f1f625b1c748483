"""Prefect tasks: one thin module for each stage."""
