"""Records, claims, reports and the verifier. Nothing here does I/O."""
