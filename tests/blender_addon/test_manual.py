import re
import shlex
from pathlib import Path

import pytest

from motion_adapter.cli.parser import main

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["manual", "directing", "batch"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    blocks, names = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL), {}
    monkeypatch.chdir(tmp_path)
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        elif language == "csv":
            Path("jobs.csv").write_text(code)
        else:
            assert main(shlex.split(code)[1:]) == 0
    assert "ma" in names and list(tmp_path.iterdir())


def test_every_link_in_the_docs_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists()
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
