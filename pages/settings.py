from core.ui import layout, settings, shell

layout.title("Settings", "Thresholds and roles belong to this workspace. The rest holds for the whole installation.")
views = {"Thresholds": settings.thresholds, "Team": settings.team}
if shell.caller().roles is None:
    views = {"Model": settings.model, "Memory": settings.memory, **views, "Installation": settings.installation}
layout.tabs("settings_tab", views)
