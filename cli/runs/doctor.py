"""`tallgrass doctor`."""

from dataclasses import asdict

from typer import Context, Exit

from ...experiments.settings import Settings
from ..options import DEFAULT, Advisor, CartridgeArgument, Executor, Json, Planner, PlannerTimeout, ReplyTokens, Screenshots, State, Symbols, Temperature, Thinking
from ..terminal import print_json, printable, stdout_reserved


def doctor(
    context: Context,
    cartridge: CartridgeArgument = None,
    symbols: Symbols = None,
    planner: Planner = DEFAULT.planner,
    planner_timeout: PlannerTimeout = DEFAULT.planner_timeout,
    temperature: Temperature = None,
    thinking: Thinking = None,
    reply_tokens: ReplyTokens = None,
    screenshots: Screenshots = False,
    advisor: Advisor = None,
    executor: Executor = DEFAULT.executor,
    state: State = None,
    as_json: Json = False,
) -> None:
    """Check a cartridge, policy, server and model without playing, and say what mends each fault.

    A model is called once, as a run would call it.
    """
    from ...experiments.doctor import examine

    with stdout_reserved():
        options = {name: value for name, value in context.params.items() if name in Settings.model_fields}
        findings = examine(Settings.parse(**options))
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'FAULT':<7}{finding.part:<11}{printable(finding.detail)}")
    raise Exit(0 if healthy else 2)
