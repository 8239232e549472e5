"""Replaces the arena package inside a Python bot, so that `import arena.games` works in every sandbox.

Putting the package's parent folder on a bot's path would show the bot everything else in that folder.
"""

import os

__path__ = [os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))]
