"""Commands for models, keys, addresses and single processes."""
