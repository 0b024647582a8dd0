"""The processes and the command line: thin loops around the `facecase` library."""
