"""Which frames of a camera, and which parts of them, are worth searching."""
