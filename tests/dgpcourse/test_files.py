import pytest

from dgpcourse.files import write_whole


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "folder" / "record"
    write_whole(path, b"old")
    with pytest.raises(TypeError):
        write_whole(path, "not bytes")
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"
