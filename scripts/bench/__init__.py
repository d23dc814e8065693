"""Benchmarks of the speed and memory targets. Run one with `scripts/bench/run NAME`."""
