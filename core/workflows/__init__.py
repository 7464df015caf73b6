"""What core.api offers, one module for each kind of work."""
