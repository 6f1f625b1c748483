"""What every flow needs around its stages: limits, liveness, dispatch, events and artifacts."""
