import ntpath
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import motion_adapter as ma
from motion_adapter.cli.job_files import read_jobs
from motion_adapter.cli.parser import main
from motion_adapter.core.files import file_name
from motion_adapter.server.protocol import request_to_wire

SAMPLE = Path(__file__).parents[1] / "samples" / "jobs-1.csv"
CLEAN = 'name,prompt,seconds,seed\ngreet,"waves, then claps",1.5,1234\ncafé,walks,2,0\n'


@pytest.fixture
def jobs(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "jobs.csv").write_bytes(text.encode(encoding))
        return tmp_path / "jobs.csv"

    return write


def understood(path):
    return [(row.stem, request_to_wire(row.read()[0])) for row in read_jobs(path, ".bvh")]


def listing(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def test_the_sample_job_file_gives_its_clips(tmp_path):
    assert main(["batch", str(SAMPLE), "-o", str(tmp_path), "--format", "npz", "--sheet"]) == 0
    assert listing(tmp_path) == ["corner.npz", "cycle.npz", "greet.npz", "jobs-1-sheet-1.png"]
    greet, cycle, corner = (
        ma.Motion.load(tmp_path / f"{n}.npz") for n in ("greet", "cycle", "corner")
    )
    assert abs(greet.joints - ma.generate("waves, then claps", 1.5, 1234).joints).max() < 0.05
    assert cycle.loops and corner.actions[1] == ma.Action("waves", 1, 3, ["left_arm"])
    assert np.allclose(corner.joints[-1, 0, ::2], (1, 2.5), atol=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nname;prompt;seconds;seed\ngreet;waves, then claps;1,5;1.234\ncafe\u0301;walks;2,0;0\n",
        'Shot list, week 3,,\n\n Name , PROMPT,Seconds (s),Seed,Notes,\n,,,\ngreet , "waves, then claps",1.5,"1,234",x\n\ncafé,walks,2,0.0,,\n',
        "seed\tseconds\tprompt\tname\n1234\t1.5\twaves, then claps\tgreet\n\t2\twalks\tcafé.bvh",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(jobs, text):
    assert understood(jobs(CLEAN)) == understood(jobs(text))


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (CLEAN, "cp1252", "CSV UTF-8"),
        ("", "utf-8", "no header row"),
        ("name,prompt\n", "utf-8", "no row below"),
        ("name,prompt,secnds\na,walks,2\n", "utf-8", 'Name it "seconds"'),
        ("name,prompt,seed,Seed\na,walks,1,2\n", "utf-8", "two columns named seed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(jobs, tmp_path, text, encoding, cause):
    with pytest.raises(ma.MotionAdapterError, match=cause):
        ma.batch(jobs(text, encoding), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_bad_rows_are_reported_by_line_and_the_rest_run(jobs, tmp_path, capsys):
    rows = {
        "good,walks,1,0": "",
        "GOOD,runs,1,0": "Line 2 has the same name",
        "blank,,1,0": "prompt is empty",
        ",walks,1,0": "name is empty",
        "slow,walks,soon,0": "not a number",
        "unsure,walks,1,1.000": "two ways",
        "commas,walks, then runs,1,0,,x": "more cells",
        'far,walks,1,0,"0,0 0,50"': "too long",
        "last,jumps,1,0": "",
    }
    path = jobs("\n".join(["name,prompt,seconds,seed,path", *rows]))
    assert main(["batch", str(path), "-o", str(tmp_path / "out")]) == 1
    said = capsys.readouterr().err.splitlines()
    for line, cause in enumerate(rows.values(), start=2):
        assert any(f"line {line}: " in each and cause in each for each in said) == bool(cause)
    assert listing(tmp_path / "out") == ["good.bvh", "last.bvh"]


def test_a_second_run_makes_only_what_is_missing_or_changed(jobs, tmp_path):
    text = "name,prompt,seconds\na,walks,1\nb,runs,1\nc,jumps,1\n"
    first = ma.batch(jobs(text), tmp_path / "out")
    assert ma.batch(jobs(text), tmp_path / "out").skipped == first.written
    content = first.written[0].read_bytes()
    first.written[0].unlink()
    again = ma.batch(jobs(text.replace("runs", "claps")), tmp_path / "out")
    assert again.written == first.written[:2] and first.written[0].read_bytes() == content


@pytest.mark.parametrize("indices", [(0, 1, 2), (1, 2, 3)])
def test_shards_share_the_rows(jobs, tmp_path, indices):
    path = jobs("name,prompt,seconds\n" + "".join(f"{n},walks,0.5\n" for n in range(7)))
    reports = [ma.batch(path, tmp_path / "out", shard=(index, 3)) for index in indices]
    assert sorted(len(each.written) for each in reports) == [2, 2, 3]
    assert len(listing(tmp_path / "out")) == 7


def test_a_name_stays_inside_the_folder(jobs, tmp_path):
    names = [
        "../up",
        str(tmp_path / "absolute"),
        "..\\up",
        "con",
        "=1+1",
        "歩く",
        "..",
        "two\nlines",
    ]
    report = ma.batch(
        jobs("name,prompt,seconds\n" + "".join(f'"{n}",walks,0.5\n' for n in names)),
        tmp_path / "out",
    )
    assert listing(tmp_path) == ["jobs.csv"] and not report.errors
    assert len(listing(tmp_path / "out")) == len(names) and (tmp_path / "out" / "歩く.bvh").exists()


def test_any_text_gives_one_plain_file_name():
    rng = random.Random(0)
    for _ in range(2000):
        name = file_name(
            "".join(rng.choices([*'ab./\\:"\n =é*', "..", "nul"], k=rng.randint(1, 5)))
        )
        assert not ntpath.isreserved(name) and Path(name).name == name == ntpath.basename(name)


def test_a_preview_colours_each_part_by_its_action(tmp_path):
    assert (
        main(["generate", "waves while walking", "-o", str(tmp_path / "a.gif"), "--seconds", "1"])
        == 0
    )
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 20
        body = np.array(gif.convert("RGB"), int)[60:]
    wave, walk = (
        np.nonzero(abs(body - colour).max(axis=2) < 25)[0]
        for colour in ((0, 114, 178), (213, 94, 0))
    )
    assert 50 < len(wave) < len(walk) and wave.max() < walk.mean()


def test_the_command_line_directs(tmp_path, monkeypatch, clip):
    monkeypatch.chdir(tmp_path)
    clip.save("base.npz")
    timeline = ["--action", "0-4: walks", "--action", "1-3 left arm, head: waves"]
    directions = ["--path", "(0, 0), (0, 2), (1, 3)", "--pose", "3.5=base.npz@1", "--takes", "2"]
    assert main(["generate", "-o", "shot.npz", *timeline, *directions]) == 0
    assert main(["generate", "-o", "layer.npz", "--base", "shot-2.npz", "claps"]) == 0
    shot, layer = ma.Motion.load("shot-2.npz"), ma.Motion.load("layer.npz")
    assert shot.actions[1].parts == ("left_arm", "head")
    assert np.allclose(layer.joints[:, :12], shot.joints[:, :12], atol=1e-4)
