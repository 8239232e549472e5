"""Stands in for the package inside a Python bot, so that `import arena.games` works in every sandbox.

Putting the package's own parent on a bot's path would show it whatever else is in that folder.
"""

import os

__path__ = [os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))]
