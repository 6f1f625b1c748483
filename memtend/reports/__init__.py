"""Assessments and the HTML report."""
