"""The widgets of Learned beliefs."""
