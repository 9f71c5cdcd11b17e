"""How well a voice matches each enrolled speaker, as log-likelihood ratios (LLRs)."""
