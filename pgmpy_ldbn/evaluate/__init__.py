"""How far to trust a network: skill, power, false discoveries and comparisons."""
