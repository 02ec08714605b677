import pytest

from seldcore import InputError
from seldcore.localisation.maps import MAPS
from seldcore.localisation.settings import MAP_NAMES, PRESETS, load_settings, save_settings

VERSION_1 = """
format = "seldviz locate settings"
version = 1
preset = "paper"
eps = 0.4
min_pts = 7
rel_pk = 0.5
min_sep = 30.0
map = "mvdr"
low_hz = 100
high_hz = 4000
order = 2
"""


def test_version_1_opens_whole(tmp_path):
    (tmp_path / "s.toml").write_text(VERSION_1)
    settings = load_settings(tmp_path / "s.toml")
    assert settings.preset == "paper"
    default = PRESETS["paper"]
    assert list(settings.values().values()) == [
        0.4,
        7,
        0.5,
        30,
        default.max_pause_s,
        True,
        "mvdr",
        100,
        4000,
        2,
    ]


@pytest.mark.parametrize("preset", PRESETS)
def test_saved_settings_load_again(tmp_path, preset):
    settings = PRESETS[preset].changed({"eps": 1.5, "map": "music"})
    save_settings(tmp_path / "s.toml", settings)
    assert load_settings(tmp_path / "s.toml") == settings


def test_a_typed_file_may_be_partial_and_in_any_case(tmp_path):
    (tmp_path / "s.toml").write_bytes(b'\xef\xbb\xbf\r\nMin-Pts = 9\r\nPRESET = "Paper"\r\n')
    assert load_settings(tmp_path / "s.toml") == PRESETS["paper"].changed({"min_pts": 9})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("eps = 0,5", "not valid TOML"),
        ("", "is empty"),
        ('version = "1"', "whole number"),
        ("eps = 900", "eps cannot be 900"),
        ("version = 3", "upgrade seldviz"),
        ('format = "seldviz room"', "not seldviz locate settings"),
        ('preset = "paper"', "for the paper preset"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=rf"s\.toml.*{words}"):
        load_settings(tmp_path / "s.toml", "default")


def test_every_map_has_a_name():
    assert list(MAPS) == list(MAP_NAMES)
