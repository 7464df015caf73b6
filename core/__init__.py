"""Precedent. Programs call `core.api`; everything else may change."""
