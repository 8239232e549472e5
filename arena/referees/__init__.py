"""Games whose rules are a program, the referee. docs/referees.md specifies the folder and the lines."""
