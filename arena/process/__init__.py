"""One running program: its pipes, its clock, its limits and its sandbox."""
