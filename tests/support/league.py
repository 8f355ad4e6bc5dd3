"""A table with no header or classes, in which two columns hold the same numbers in other rows."""

COLUMNS = {
    "team": [f"{town} Rovers" for town in "Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel".split()],
    "won": list("53142607"),
    "lost": list("24635170"),
}


def table():
    rows = zip(COLUMNS["team"], COLUMNS["lost"], COLUMNS["won"], strict=True)
    return "<table>" + "".join(f"<tr><td>{a}</td><td>{b}</td><td>{c}</td></tr>" for a, b, c in rows) + "</table>"
