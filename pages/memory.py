import streamlit as st

from core.ui import layout
from core.ui.memory.ask import ask
from core.ui.memory.one import one_record
from core.ui.memory.search import browse

layout.title("Memory", "Every record that the desks go by: where it came from, how it changed, and who relied on it.")
if (kind := st.query_params.get("kind")) and (key := st.query_params.get("key")):
    one_record(kind, key)
else:
    layout.tabs("memory_tab", {"Records": browse, "Ask memory": ask})
