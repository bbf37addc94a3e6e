"""How near each correction comes to the honest score, on leaks whose truth is known."""
