"""The doctor: what is amiss, with the evidence and a remedy."""
