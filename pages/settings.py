import streamlit as st

from core import api
from core.ui import shell
from core.ui.settings import save, setting, show_diagnosis, thresholds_form

me = shell.caller()
st.title("Settings", anchor=False)
model, memory, thresholds, general = st.tabs(["Model", "Memory", "Thresholds", "General"])

with model:
    st.caption(
        "Optional. A model adds its reading of a case and never changes a verdict. It is sent the case and the "
        "records that matched, with secrets masked. Keys are saved on this machine, for your account alone."
    )
    with st.form("model", clear_on_submit=True):
        changes = setting("groq_key", "Groq API key")
        changes |= setting("llm_models", "Models, in the order to try them")
        with st.expander("Another server, and limits"):
            changes |= setting(
                "llm_url", "Address of an OpenAI-compatible server", "Such as `http://127.0.0.1:11434/v1`."
            )
            changes |= setting("llm_key", "Key for that server", "The Groq key is never sent to it.")
            changes |= setting("llm_token_budget", "Tokens for one call", "A free Groq key allows 8,000 a minute.")
            changes |= setting("llm_deadline", "Seconds to wait for all the models together")
        if st.form_submit_button("Save and test", type="primary"):
            save(changes, "The model's settings are saved.", test_model=True)
    if tested := st.session_state.pop("model_test", None):
        show_diagnosis(tested)

with memory:
    st.caption(
        "Recall needs no model. With one of its own, the embedded Hindsight also forms observations from your "
        "records, which are sent to that model. It takes a paid key or a local server: a free Groq key is too small."
    )
    with st.form("memory"):
        own = st.toggle("Give Hindsight its own model", bool(me.services.settings.memory_llm_model))
        named = setting("memory_llm_model", "Hindsight's model", "Such as `openai/gpt-oss-120b`.")
        changes = setting("memory_llm_url", "Its server") | setting("memory_llm_key", "Key for Hindsight's model")
        with st.expander("An existing Hindsight instead of the embedded one"):
            changes |= setting("hindsight_url", "Its address") | setting("hindsight_key", "Hindsight key")
        if st.form_submit_button("Save", type="primary"):
            name = named.get("PRECEDENT_MEMORY_LLM_MODEL", me.services.settings.memory_llm_model) or ""
            if own and not name.strip():
                st.error("Name the model that Hindsight is to use.")
            else:
                save(changes | {"PRECEDENT_MEMORY_LLM_MODEL": name if own else ""}, "Memory's settings are saved.")

with thresholds:
    for desk in api.DESKS:
        st.subheader(desk.title, anchor=False)
        thresholds_form(desk.name)

with general:
    with st.form("general"):
        changes = setting("user", "Your name", "Kept with each change and each report.")
        if st.form_submit_button("Save name"):
            save(changes, "Your name is saved.")
    if st.button("Check the installation"):
        with st.spinner("Trying each part"):
            for part in api.doctor(me):
                show_diagnosis(part)
