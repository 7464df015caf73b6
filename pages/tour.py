import streamlit as st

from core.engine.demo import is_demo
from core.ui import demo, layout, shell, tour

layout.title(
    "Tour",
    "A prepared case at each desk, answered now with memory and without. All of it is invented, and needs no key.",
)
if is_demo(shell.caller()):
    tour.guided()
else:
    st.markdown("The tour runs in the demo workspace.")
    demo.demo_buttons()
