"""From a tournament file to stored matches: the plan, the schedule and the run."""
