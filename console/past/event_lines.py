"""Each event in one line of plain words, under a topic to filter by."""

from typing import Any, Literal, TypeAlias, get_args

Topic: TypeAlias = Literal[
    "intention",
    "plan",
    "command",
    "subgoal",
    "done",
    "failure",
    "talk",
    "battle",
    "turn",
    "model",
    "tool",
    "ladder",
    "operator",
    "milestone",
    "other",
]
TOPICS: tuple[Topic, ...] = get_args(Topic)


def event_line(event: dict[str, Any]) -> tuple[Topic, str]:
    """The event's topic and its line. A kind of event that is not known here shows its own fields."""
    match event:
        case {"event": "subgoal", "label": label, "reason": reason}:
            return "subgoal", f"{label}. {reason}"
        case {"event": "plan", "commands": list(commands), "reason": reason}:
            return "plan", f"{'; '.join(map(str, commands))}. {reason}".strip()
        case {"event": "command", "command": command, "status": status, "detail": detail}:
            # A command that failed has a failed subgoal already, and one that was refused has none.
            return "failure" if status == "refused" else "command", f"{command}: {status}. {detail}".strip()
        case {"event": "tool_call", "tool": tool, "arguments": arguments, "result": result}:
            answer = f"refused: {result}" if event.get("refused") else result
            return "tool", f"{tool} {arguments}" + (f" → {answer}" if answer else "")
        case {"event": "observation", "text": text}:
            return "tool", f"The client was shown: {text}"
        case {"event": "outcome", "outcome": {"cause": "done", "frames": int(frames)}}:
            return "done", f"Done, in {frames:,} frames."
        case {"event": "outcome", "outcome": {"cause": str(cause), "detail": detail}, "layer": layer}:
            return "failure", f"{cause.capitalize()} ({layer}). {detail}".strip()
        case {"event": "skill_stalled", "skill": skill, "frames": int(frames), "screen": screen}:
            gave_up = f"The agent gave up on the skill '{skill}' after {frames:,} frames without progress."
            return "failure", f"{gave_up} The screen showed {screen}"
        case {"event": "dialogue", "conversation": {"speaker": speaker, "text": text}}:
            return "talk", f"{speaker}: {text}"
        case {"event": "answer", "question": question, "choice": choice}:
            return "talk", f"{question} → {choice}"
        case {"event": "battle", "result": str(result), "foes": list(foes), "wild": wild}:
            return "battle", f"{result.capitalize()}: {'wild ' if wild else ''}{', '.join(map(str, foes))}"
        case {"event": "turn", "mine": mine, "foe": foe, "action": action, "reason": reason}:
            return "turn", f"{mine} against {foe}: {action}. {reason}".strip()
        case {"event": "model_call", "model": model, "seconds": int(seconds) | float(seconds)}:
            return "model", f"{model}, {seconds:.1f} s: {event.get('error') or event.get('reply')}"
        case {"event": "model_wait", "model": model, "cause": cause}:
            return "model", f"Waiting for {model}: {cause}"
        case {"event": "intervention", "kind": str(kind), "text": text}:
            return "operator", kind.replace("_", " ").capitalize() + (f": {text}" if text else "")
        case {"event": "rung", "rung": rung, "detail": detail}:
            return "ladder", f"{rung}: {detail}"
        case {"event": "remark", "source": source, "text": text}:
            return (
                "other" if source == "operator" else "ladder",
                f"From the {source}, for the next prompts: {text}",
            )
        case {"event": "intention", "change": change, "label": label, "reason": reason}:
            return "intention", f"{str(change).capitalize()}: {label}. {reason}"
        case {"event": "milestone", "name": name}:
            return "milestone", str(name)
        case {"event": "ended", "outcome": outcome}:
            return "other", f"The run ended: {outcome}."
        case _:
            fields = {key: value for key, value in event.items() if key not in ("event", "frame")}
            told = ", ".join(f"{key} {value}" for key, value in fields.items() if value is not None)
            return "other", str(event["event"]).replace("_", " ").capitalize() + (f": {told}" if told else "")
