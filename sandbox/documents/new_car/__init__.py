"""From a spec sheet to a whole car."""
