from hypothesis import given
from hypothesis import strategies as st

from arena.process.lines import BadLine, LineReader
from arena.protocol.wire import LINE_LIMIT

MARK = b"\xef\xbb\xbf"
TOKENS = st.sampled_from([b"\n", b"\r\n", b" ", b"\t", MARK, b"{", b"}", b"\xef", b"\0"]) | st.binary(
    max_size=5
)
LONG = st.builds(bytes.__mul__, TOKENS, st.sampled_from([1025, 30_000, LINE_LIMIT]))


def lines_of(chunks):
    """The lines, and then "bad" if the reader gave up."""
    reader, lines = LineReader(), []
    try:
        for chunk in chunks:
            reader.feed(chunk)
            while (line := reader.next_line()) is not None:
                lines.append(line)
            assert len(reader.pending) <= LINE_LIMIT + 1
            assert b"\n" not in reader.pending
    except BadLine:
        lines.append("bad")
    return lines


@given(st.lists(TOKENS | LONG, max_size=8))
def test_any_bytes_give_lines_or_an_error_in_bounded_memory(chunks):
    for line in lines_of(chunks):
        assert line == "bad" or (line.strip() and b"\n" not in line and len(line) <= LINE_LIMIT + 1)


@given(st.lists(TOKENS).map(b"".join), st.integers(1, 7))
def test_the_lines_do_not_depend_on_how_the_bytes_were_cut(data, size):
    assert lines_of(data[start : start + size] for start in range(0, len(data), size)) == lines_of([data])


@given(st.lists(st.sampled_from([b"\n", b"\r\n", b" ", MARK])).map(b"".join))
def test_filler_is_passed_over_and_never_looks_like_a_line(filler):
    reader = LineReader()
    reader.feed(filler)
    assert reader.pending == b""
    assert lines_of([filler, b"{}\n", filler]) == [b"{}"]


def test_a_line_may_hold_exactly_64_kib():
    line = b"{" * LINE_LIMIT
    assert lines_of([line, b"\r", b"\n"]) == [line + b"\r"]
    assert lines_of([line, b"}"]) == ["bad"]
