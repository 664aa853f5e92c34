"""A team's branches and worktrees."""
