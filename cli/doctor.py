"""`tallgrass doctor`."""

from dataclasses import asdict

from typer import Exit

from ..experiments.settings import Settings
from .options import DEFAULT, CartridgeArgument, Executor, Json, Planner, State, Symbols
from .terminal import print_json, printable, stdout_reserved


def doctor(
    cartridge: CartridgeArgument = None,
    symbols: Symbols = None,
    planner: Planner = DEFAULT.planner,
    executor: Executor = DEFAULT.executor,
    state: State = None,
    as_json: Json = False,
) -> None:
    """Check a cartridge, policy, server and model without playing, and say what mends each fault."""
    from ..experiments.doctor import examine

    with stdout_reserved():
        findings = examine(
            Settings.parse(
                cartridge=cartridge, symbols=symbols, planner=planner, executor=executor, state=state
            )
        )
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'FAULT':<7}{finding.part:<11}{printable(finding.detail)}")
    raise Exit(0 if healthy else 2)
