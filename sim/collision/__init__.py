"""The broad phase, contact manifolds and scene queries."""
