"""The language model, through the groq SDK. It widens and words an answer, and decides nothing."""
