"""The AP queue."""
