"""The live pipeline's logic. A stage takes values and returns values; its service adds sockets and the clock."""
