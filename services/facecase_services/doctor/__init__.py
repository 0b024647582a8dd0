"""`facecase doctor`: what is wrong with an installation or a camera, and what to change."""
