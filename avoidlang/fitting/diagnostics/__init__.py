"""What a fit says beside its estimates: curves, agreement, recovery and variation."""
