"""The Pitch audit."""
