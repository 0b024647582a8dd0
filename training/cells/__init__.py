"""Fits what the `cells` method ships. Run `python -m training.cells --help`."""
