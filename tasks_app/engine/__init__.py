"""What happens by itself: the scheduler, turns, the merge queue and the reconciler."""
