"""The steps of a repair: sample, diagnose, search, suggest and propose. No I/O."""
