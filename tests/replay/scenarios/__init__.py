"""Black-box stories for `agenttap hunt`, one rule of docs/detection.md at a time."""
