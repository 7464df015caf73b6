"""Shared Streamlit widgets: the only part of core that imports streamlit."""
