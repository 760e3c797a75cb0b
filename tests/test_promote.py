import errno
import itertools
import os
import shlex
import shutil
import signal
import sys
import threading
from pathlib import Path

import pytest

import nearbayes
from nearbayes.core import releases
from nearbayes.core.loading import BUNDLED
from nearbayes_training import export
from nearbayes_training.cancer import recipes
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


HELD = ["a link", "a folder", "a folder, with no swap", "nothing"]


def live_version(name="cancer"):
    return nearbayes.load(name, "live").card.version


def make_live(held, monkeypatch):
    shutil.rmtree("live", ignore_errors=True)
    Path("live").mkdir()
    if held == "a link":
        Path("live/cancer").symlink_to("../january/cancer")
    elif held != "nothing":
        shutil.copytree("january/cancer", "live/cancer")
    if "no swap" in held:
        monkeypatch.setattr(releases, "_RENAME_EXCHANGE", -1)  # which the kernel refuses


def roll_back(result):
    (line,) = result.output.split("To roll back: nearbayes")[1:]
    assert command(*shlex.split(line.splitlines()[0])).exit_code == 0


@pytest.fixture(scope="module")
def textbook():
    return recipes.train_cancer("textbook")


@pytest.fixture(params=["promote", "train"])
def update(request, versions, textbook, monkeypatch):
    """A command that puts a new cancer model in `live`. Training skips the fit, to save time."""
    monkeypatch.setattr(recipes, "train_cancer", lambda *_: textbook)
    if request.param == "train":
        return "train", "cancer", "--out", "live"
    return "promote", "march", "--to", "live"


@pytest.mark.parametrize("held", HELD)
def test_the_printed_command_rolls_back(update, held, monkeypatch):
    make_live(held, monkeypatch)
    before = live_version()
    result = command(*update)
    assert live_version() != before
    assert not Path("live/sms").exists()
    if update[0] == "promote":
        assert "already" in command(*update).stdout
    else:
        assert Path("live/cancer").is_symlink() == (held == "a link")
        if held == "nothing":  # A fresh release holds its model and no more.
            assert [path.name for path in Path("live").iterdir()] == ["cancer"]
            return
    if held == "a link":
        assert nearbayes.load("cancer", "january").card.version == before
    roll_back(result)
    assert live_version() == before


def was_killed(arguments, operation):
    """Run a command in a process that gets SIGKILL just before that file operation."""
    changes = {"os.mkdir", "os.rename", "os.symlink", "os.remove", "os.rmdir", "os.chmod"}
    operations = itertools.count()

    def kill_in_time(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        swaps = event == "ctypes.dlsym"
        if (writes or swaps or event in changes) and next(operations) == operation:
            os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        status = 1
        try:
            sys.addaudithook(kill_in_time)
            status = command(*arguments).exit_code
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("held", HELD)
def test_a_kill_at_any_file_operation_leaves_the_old_model_or_the_new(update, held, monkeypatch):
    # These steps are slow, and change no file.
    monkeypatch.setattr(export, "_check_agreement", lambda *_: None)
    monkeypatch.setattr(export, "version", lambda _library: "1")
    make_live(held, monkeypatch)
    old = live_version()
    command(*update)
    new, found = live_version(), set()
    for operation in itertools.count():
        make_live(held, monkeypatch)
        if not was_killed(update, operation):
            break
        try:
            found.add(live_version())
        except nearbayes.ModelError as error:
            assert "a switch was cut short" in str(error)
            found.add("an error")
            assert command(*update).exit_code == 0
            assert live_version() == new
    assert found == ({old, new, "an error"} if "no swap" in held else {old, new})


def test_rolling_back_one_model_leaves_the_other(tmp_path, versions):
    publish(tmp_path / "april", "sms", 0.4)
    command("promote", "march", "--to", "live")
    roll_back(command("promote", "april", "--to", "live"))
    assert live_version() == versions["march"]
    assert live_version("sms") == nearbayes.load("sms").card.version


@pytest.fixture
def both(tmp_path, versions):
    """January's cancer model is live, and March has an SMS model too. Gives the live versions."""
    publish(tmp_path / "march", "sms", 0.4)
    command("promote", "january", "--to", "live")
    return lambda: (live_version(), live_version("sms"))


def test_one_command_rolls_back_both_models(both):
    before = both()
    result = command("promote", "march", "--to", "live")
    assert not set(both()) & set(before)
    roll_back(result)
    assert both() == before


def test_only_promotes_one_model_of_a_release(both, versions):
    assert command("promote", "march", "--to", "live", "--only", "cancer").exit_code == 0
    assert live_version() == versions["march"]
    assert not Path("live/sms").exists()
    refused = command("promote", "january", "--to", "live", "--only", "sms")
    assert (refused.exit_code, refused.stderr) == (1, "Error: january holds no sms model\n")


@pytest.mark.parametrize("step", ["mkdir", "symlink_to", "replace"])
def test_a_full_disk_switches_neither_model_or_says_which(both, monkeypatch, step):
    def fail_for_sms(path, *arguments, **options):
        if path.stem == "sms":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments, **options)

    before, real = both(), getattr(Path, step)
    with monkeypatch.context() as disk:
        disk.setattr(Path, step, fail_for_sms)
        result = command("promote", "march", "--to", "live")
    assert result.exit_code == 1
    assert "No space left" in result.stderr
    if step == "replace":
        assert f"live/cancer is now version {live_version()}" in result.stderr
        roll_back(result)
    assert both() == before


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


def test_only_a_folder_that_could_be_live_gives_the_bundled_models(tmp_path, versions):
    Path("live/lost+found").mkdir(parents=True)
    Path("live/corrections.csv").touch()
    assert live_version() == nearbayes.load("cancer").card.version
    assert "holds no cancer or sms model" in command("promote", "live", "--to", "march").stderr
    for mistaken, cause in (("lvie", "There is no folder"), (tmp_path, "holds other folders")):
        with pytest.raises(nearbayes.ModelError, match=cause):
            nearbayes.load("cancer", mistaken)
