"""Drawn covers, camera faults and generated video, for the demo, calibration, tests and benchmarks."""
