"""Finds, downloads and runs the ONNX models."""
