"""The Hindsight that Precedent starts by itself: one per home folder, shared by every process."""
