"""What a person can do about a stop: as its record says it, which a page shows, and as the command says it."""

LONGER_CHECK = "It can be given more time."
COUNT_REPRODUCER = "The supervisor can be told to count the reproducer drawn from the crash."
RETRACT_PATCH = "To allow another try, retract that patch on the Memory page"
NOT_RESTARTED = "it was not run again, since nobody declared that to be safe"
NOT_APPLIED = "Nothing was changed, since the supervisor was started only to propose."

COMMAND_LINE = {
    LONGER_CHECK: "See --check-timeout.",
    COUNT_REPRODUCER: "Pass --reproduce to count the reproducer drawn from the crash.",
    RETRACT_PATCH: "To allow another try, run precedent retract patches KEY --why TEXT",
    NOT_RESTARTED: "it was not run again: --restarts N declares that to be safe",
    NOT_APPLIED: "Nothing was changed: --apply puts it in.",
}
