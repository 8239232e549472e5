"""Hypothesis strategies for settings files: noise, damaged files, and the right keys with any values."""

import json

from hypothesis import strategies as st

_TEXT = st.text(max_size=12) | st.text("[]!-*/\\'\" .a~@", max_size=8)
_SCALARS = _TEXT.map(lambda text: json.dumps(text, ensure_ascii=False)) | st.sampled_from(
    [
        *["0", "-1", "3", "0.1", "1e400", "nan", "9" * 30, "9" * 5000, "true", '"auto"', '"down-under"'],
        *["0001-01-01", "9999-12-31T23:59:59-23:00", "12:00:00", "2027-03-01", "{}", '"greedy"'],
    ]
)


def files(clean, keys):
    """Bytes that might be offered in place of the file `clean`, whose tables have these keys."""
    key = st.sampled_from(keys)
    value = st.recursive(
        _SCALARS,
        lambda inner: (
            st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
            | st.builds("{{ {} = {} }}".format, key, inner)
        ),
        max_leaves=4,
    )
    lines, data = clean.splitlines(), clean.encode()

    def with_line(place, name, text):
        others = [line for line in lines[place:] if not line.startswith(f"{name} =")]
        before = [line for line in lines[:place] if not line.startswith(f"{name} =")]
        return "\n".join([*before, f"{name} = {text}", *others]).encode()

    def damaged(place, cut, noise):
        return data[:place] + noise + data[place + cut :]

    return st.one_of(
        st.builds(with_line, st.integers(0, len(lines)), key, value),
        st.builds(damaged, st.integers(0, len(data)), st.integers(0, 5), st.binary(max_size=5)),
        st.binary(max_size=40),
    )
