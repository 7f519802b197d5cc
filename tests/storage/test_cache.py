import pytest

from judgeboard.storage.cache import kept


def test_text_is_made_again_only_for_new_inputs(tmp_path):
    made = iter(["£1", "£2"])
    assert [kept(tmp_path, "a", inputs, made.__next__) for inputs in (1, 1, 2, 2)] == ["£1", "£1", "£2", "£2"]
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.rglob("*"))] == [0o700, 0o600]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"junk", lambda whole: whole[:-9], lambda whole: whole[:30] + whole[31:]],
)
def test_a_damaged_copy_is_made_again(tmp_path, damage):
    kept(tmp_path, "a", 1, lambda: "old")
    [path] = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert kept(tmp_path, "a", 1, lambda: "new") == "new"


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "cache").touch()
    assert kept(tmp_path, "a", 1, lambda: "made") == "made"
