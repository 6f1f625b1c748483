"""memtend measured beside a reference, in one run. See docs/benchmarks.md."""
