"""Who picks among a broken field's suggestions: the local ranker, Jev or Ollama."""
