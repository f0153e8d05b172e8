import re
from pathlib import Path

from tallgrass.experiments import api

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("reached {'starter':")
    assert (tmp_path / "runs/example/run.gif").exists()


def test_every_public_name_and_summary_key_is_described():
    assert [name for name in (*api.__all__, *api.Summary.model_fields) if f"`{name}" not in PAGE] == []
