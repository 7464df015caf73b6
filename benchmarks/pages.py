"""How long each page takes at the server, on the demo and in a workspace of 50,000 records.

    .venv/bin/python -m benchmarks.pages

A page is run as Streamlit runs it, without a browser. The yardstick is a page of one line, run the same way.
"""

import os
import random
import time
from datetime import timedelta
from statistics import median

from streamlit.testing.v1 import AppTest

from benchmarks.common import fresh_home, no_hindsight
from core import api
from core.engine.registry import DESKS
from core.evidence.clock import today

PAGES = ["home", *(desk.name for desk in DESKS), "beliefs", "memory", "proof", "import", "settings"]
FRAME = """
import runpy, streamlit as st
from core.ui import frame, shell
st.session_state["workspace"] = {workspace!r}
st.page_link = lambda *_, **__: None  # it needs the navigation, which a page run alone lacks
frame.enter()
with frame.around_page():
    runpy.run_path(str(shell.page({page!r})))
"""


def seconds(script):
    app = AppTest.from_string(script, default_timeout=120)
    times = []
    for _ in range(6):
        started = time.perf_counter()
        app.run()
        times.append(time.perf_counter() - started)
        assert not app.exception, app.exception
    return times[0], median(times[1:])


def load(me, kind, header, rows):
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    api.import_file(me, kind, api.Upload(f"{kind}.csv", text.encode()), api.ReadOptions(decimal="point"))


def fill(me):
    """15,000 outcomes at three desks, and 35,000 order lines."""
    draw = random.Random(1)

    def day():
        return today() - timedelta(draw.randrange(700))

    words = ["approved"] * 19 + ["rejected"]
    decisions = [
        (n, f"Vendor {n % 400}", draw.choice(["extra_charge", "price"]), draw.randint(1, 60), draw.choice(words), day())
        for n in range(10_000)
    ]
    load(me, "resolutions", "invoice,vendor,exception,amount,decision,decided_on", decisions)
    deals = [
        (f"Firm {n}", f"Software for trade {n}", 1 + n % 3, day(), draw.choice(["exited", "written_off"]))
        for n in range(2000)
    ]
    load(me, "investments", "company,description,founders,invested_on,outcome", deals)
    posts = [
        (f"{day()} 09:00", "instagram", draw.choice(["reel", "photo"]), f"Coffee {n}", draw.randint(100, 900))
        for n in range(3000)
    ]
    load(me, "posts", "published_at,platform,format,text,reach", posts)
    load(
        me, "orders", "order,vendor,quantity,unit_price", [(f"PO{n}", f"Vendor {n % 400}", 1, 5) for n in range(35_000)]
    )


def main():
    with fresh_home() as home:
        os.environ.update(PRECEDENT_HOME=str(home), HINDSIGHT_API_URL=no_hindsight())  # no page waits for it
        api.load_demo(api.connect("demo"))
        fill(api.connect("large"))
        bare = seconds("import streamlit as st; st.title('x')")[1]
        print(f"A page of one line: {1000 * bare:.0f} ms")
        for workspace, pages in (("demo", PAGES), ("large", ["memory", "beliefs", "home"])):
            for page in pages:
                first, warm = seconds(FRAME.format(workspace=workspace, page=page))
                print(
                    f"{workspace:6} {page:9} first {1000 * first:5.0f} ms, warm {1000 * warm:4.0f} ms "
                    f"({warm / bare:.0f} times that)"
                )
        me = api.connect("large")
        load(
            me,
            "resolutions",
            "invoice,vendor,exception,amount,decision,decided_on",
            [("x", "Vendor 1", "tax", 1, "approved", "2026-01-01")],
        )
        print(
            f"large  beliefs after a new decision: "
            f"{1000 * seconds(FRAME.format(workspace='large', page='beliefs'))[0]:.0f} ms"
        )


if __name__ == "__main__":
    main()
