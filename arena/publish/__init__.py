"""The one place that decides what a visitor, a member or a student may see."""
