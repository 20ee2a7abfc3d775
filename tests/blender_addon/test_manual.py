import re
from pathlib import Path


def test_the_manuals_scripts_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "manual.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["armature"].animation_data.action.name == "Wave"
