"""`tallgrass doctor`: check what a run needs, without playing."""

from dataclasses import asdict

from typer import Exit

from ...experiments.settings import Settings
from ..options import Json, with_settings
from ..terminal import print_json, printable, stdout_reserved


@with_settings(
    *("cartridge", "symbols", "state", "planner", "advisor", "executor", "battle", "extend"),
    *("planner_timeout", "temperature", "thinking", "reply_tokens", "screenshots"),
)
def doctor(settings: Settings, as_json: Json = False) -> None:
    """Check a cartridge, policies, models and your own code without playing, and say how to fix each fault.

    A model is called once, as a run would call it.
    """
    from ...experiments.doctor import run_checks

    with stdout_reserved():
        findings = run_checks(settings)
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'FAULT':<7}{finding.part:<11}{printable(finding.detail)}")
    raise Exit(0 if healthy else 2)
