"""Hindsight finds records by meaning. It is filled from the ledger's outbox and can always be rebuilt."""
