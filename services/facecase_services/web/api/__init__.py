"""The routes, one module a subject. Their docstrings are the API's reference."""
