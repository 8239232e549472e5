"""The results of a check or a handshake, as text."""

from arena.base.columns import table
from arena.base.text import counted, listed, one_line, printable
from arena.boards.results import house_rules
from arena.boards.story import explain_fault
from arena.boards.times import close_calls, times_table
from arena.match.times import Times
from arena.submissions.check import TRIAL_SECONDS, Findings, Trial
from arena.workers.tasks import HandshakeResult


def findings_text(findings: Findings, *, program: str = "arena", times: bool = False) -> str:
    lines = [f"{findings.name}@{findings.version}: {'passed' if findings.passed else 'FAILED'}"]
    if findings.recognised:
        lines.append(one_line(findings.recognised))
    if findings.trials:
        rows = [_row(trial) for trial in findings.trials]
        headers = ["game", "seats", "start", "mean move", "slowest", "result"]
        lines.append(table(rows, headers, right=headers[1:-1]))
        played = counted(sum(trial.matches for trial in findings.trials), "match")
        lines.append(f"{played}, with a limit of {findings.trials[0].division.limits.move_ms:,} ms a move")
    if any(trial.is_cut_short for trial in findings.trials):
        lines.append(f"It is slow, so a match was left unfinished after {TRIAL_SECONDS} s at a table.")
    if any(trial.slowest_ms > trial.division.limits.move_ms for trial in findings.trials):
        lines.append("Some moves ran over the limit and used the time bank. A longer match could time out.")
    lines += _warning(findings)
    if times and findings.trials:
        by_table = {trial.division.name: trial.times for trial in findings.trials}
        lines += ["", times_table(by_table, findings.trials[0].division.limits, heading="table")]
    return "\n".join([*lines, *problem_lines(findings, program=program)])


def _row(trial: Trial) -> list[object]:
    division = trial.division
    return [
        f"{division.game}, house rules" if house_rules(division) else division.game,
        division.seats,
        f"{trial.start_ms:,.0f} ms",
        f"{trial.mean_ms:,.2f} ms",
        f"{trial.slowest_ms:,.1f} ms",
        trial.fault.kind if trial.fault else "ok",
    ]


def _warning(findings: Findings) -> list[str]:
    if not (findings.passed and findings.trials):
        return []
    worst = sum((trial.times for trial in findings.trials), Times())
    close = listed(close_calls(worst, findings.trials[0].division.limits))
    return [f"Warning: it is close to a limit: {close}. Another machine may be slower."] if close else []


def problem_lines(findings: Findings, *, program: str | None = "arena") -> list[str]:
    """Return the lines that show the problem, the build's output and each fault.

    If `program` is given, each fault is followed by the command that replays its match.
    """
    lines = [printable(text) for text in (findings.cause, findings.problem) if text]
    if findings.build_output.strip():
        lines.append(printable(findings.build_output).rstrip())
    for trial in findings.trials:
        if trial.fault:
            first, *rest = explain_fault(trial.fault)
            lines += [f"In {trial.division.game}, {first}", *rest]
            if program:
                lines.append(f"  see       {program} replay {trial.match_id}")
    return lines


def findings_for_author(findings: Findings) -> str:
    """Return the findings as text for an author who cannot run commands on this machine."""
    lines = [findings.cause, findings.recognised, findings.problem, findings.build_output.rstrip()]
    for trial in findings.trials:
        if trial.fault:
            lines.append(f"{trial.division.name}: " + "\n".join(explain_fault(trial.fault)))
        else:
            played = counted(trial.matches, "match") + (" and part of one" if trial.is_cut_short else "")
            lines.append(
                f"{trial.division.name}: {played} without a fault; slowest move {trial.slowest_ms:,.0f} ms"
            )
    return printable("\n".join(filter(None, lines + _warning(findings))))


def refusal_text(name: str, divisions: str, result: HandshakeResult) -> str:
    lines = [f"{name} is disqualified from {divisions} until the next run. {one_line(result.reason)}"]
    lines += explain_fault(result.fault)[1:] if result.fault else []
    return "\n".join([*lines, printable(result.output)]).rstrip()
