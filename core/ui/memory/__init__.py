"""The widgets of the Memory page."""
