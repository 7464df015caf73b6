"""The only readers of users' files."""
