"""The kinds of content that `files.write` and `upload` take."""

import io

import pytest

from executa import Context


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(
    ("content", "size", "advice"),
    [
        ("text", None, "must be bytes"),
        (io.StringIO("text"), None, "'rb'"),
        (Pipe(b"abc"), None, "needs `size`"),
        (b"abc", 2, "has 3 bytes"),
    ],
)
def test_content_that_cannot_be_sent_begins_no_upload(content, size, advice):
    context = Context(lambda method, _params: pytest.fail(f"{method} was called"))
    with pytest.raises((TypeError, ValueError), match=advice):
        context.files.write("a", content, size=size)


def test_a_file_is_sent_from_where_it_stands(tmp_path):
    (tmp_path / "a").write_bytes(b"..hi")
    context = Context(lambda _method, params: {"url": params["content_b64"]})
    with open(tmp_path / "a", "rb") as file:
        file.read(2)
        assert context.upload("a", file, "text/plain").url == "aGk="
