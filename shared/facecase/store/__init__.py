"""Redis: the connection, the embedded server, the keys, transactions and rewriting its files."""
