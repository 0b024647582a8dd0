"""Finds what moves in video, and follows faces from frame to frame."""
