"""Finds and follows the faces in a frame, and chooses the looks to describe."""
