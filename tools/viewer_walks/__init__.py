"""What a reviewer does in the viewer, and should then see. `tools/drive_viewer.py` runs each walk in each browser."""

from . import links, reading, surveys, verdicts

WALKS = (*reading.WALKS, *links.WALKS, *verdicts.WALKS, *surveys.WALKS)
