import sys
from pathlib import Path

import pytest

from arena.games import get_game


@pytest.fixture(scope="module")
def plugin():
    """Install high-card for one test module."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent / "plugin")
        yield
    get_game.cache_clear()
    sys.modules.pop("high_card", None)
