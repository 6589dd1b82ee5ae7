"""AnkiConnect's APIs on Anki's own library.

`headless` and `desktop` are its two hosts. All else runs in both, so it imports only the standard
library and `anki`, and reaches the collection through `host.Host`.
"""

import anki.collection  # noqa: F401 (Anki's modules import each other in a cycle that only resolves from here)
