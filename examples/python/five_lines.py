"""stackbout solo "exec:python3 five_lines.py", or python3 five_lines.py --connect localhost"""

import stackbout


def choose(position: stackbout.Position) -> stackbout.Placement:
    costs = position.features(["landing_height", "holes", "row_transitions"]) @ [1, 8, 1, 1000]
    return position.placements[costs.argmin()]


stackbout.run(choose)
