import shlex
import shutil
import threading

import pytest

import nearbayes
from nearbayes.core import releases
from nearbayes.core.loading import BUNDLED
from operating import publish
from tables import command


@pytest.fixture
def versions(tmp_path, monkeypatch):
    """Two releases of the cancer model, in the working folder."""
    monkeypatch.chdir(tmp_path)
    return {
        name: publish(tmp_path / name, "cancer", threshold)
        for name, threshold in (("january", 0.3), ("march", 0.4))
    }


def live_version():
    return nearbayes.load("cancer", "live").card.version


@pytest.mark.parametrize("held", ["a link", "a folder", "a folder, with no swap", "nothing"])
def test_the_printed_command_rolls_back(tmp_path, versions, held, monkeypatch):
    if held == "a link":
        (tmp_path / "live").mkdir()
        (tmp_path / "live/cancer").symlink_to("../january/cancer")
    elif held != "nothing":
        shutil.move("january", "live")
    if "no swap" in held:
        monkeypatch.setattr(releases, "_RENAME_EXCHANGE", -1)  # which the kernel refuses
    before = nearbayes.load("cancer", None if held == "nothing" else "live").card.version
    result = command("promote", "march", "--to", "live")
    assert live_version() == versions["march"]
    assert not (tmp_path / "live/sms").exists()
    assert "already" in command("promote", "march", "--to", "live").stdout
    assert command(*shlex.split(result.stdout.partition("back: nearbayes")[2])).exit_code == 0
    assert live_version() == before


def test_the_live_folder_needs_nothing_outside_it(versions):
    command("promote", "march", "--to", "elsewhere")
    shutil.rmtree("march")
    shutil.move("elsewhere", "live")
    assert live_version() == versions["march"]


def test_one_damaged_model_stops_the_whole_release(tmp_path, versions):
    command("promote", "january", "--to", "live")
    (shutil.copytree(BUNDLED / "sms", tmp_path / "march/sms") / "arrays.npz").write_bytes(b"")
    result = command("promote", "march", "--to", "live")
    assert (result.exit_code, live_version()) == (1, versions["january"])
    assert "arrays.npz is damaged" in result.stderr


def test_promoting_again_mends_a_damaged_live_model(tmp_path, versions):
    command("promote", "march", "--to", "live")
    (tmp_path / "live/cancer/arrays.npz").write_bytes(b"")
    command("promote", "march", "--to", "live")
    assert live_version() == versions["march"]


@pytest.mark.parametrize(
    ("release", "live"), [("march/cancer", "live"), ("march", "january/cancer")]
)
def test_a_models_own_folder_is_refused(versions, release, live):
    result = command("promote", release, "--to", live)
    assert result.exit_code == 1
    assert "Name the folder above it" in result.stderr


def test_a_reader_always_finds_a_whole_model(tmp_path, versions):
    def switch():
        for name in [*versions] * 10:
            releases.promote(tmp_path / name, tmp_path / "live")

    command("promote", "march", "--to", "live")
    switching, seen = threading.Thread(target=switch), set()
    switching.start()
    while switching.is_alive():
        seen.add(live_version())
    assert seen == set(versions.values())


def test_training_into_a_folder_of_links_keeps_the_links_and_their_targets(tmp_path, versions):
    (tmp_path / "live").mkdir()
    (tmp_path / "live/cancer").symlink_to("../january/cancer")
    assert command("train", "cancer", "--recipe", "textbook", "--out", "live").exit_code == 0
    assert (tmp_path / "live/cancer").is_symlink()
    assert nearbayes.load("cancer", "live").card.recipe == "textbook"
    assert nearbayes.load("cancer", "january").card.version == versions["january"]
