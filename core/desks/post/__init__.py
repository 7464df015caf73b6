"""The Post planner."""

from core.engine.listing import Listing

LISTING = Listing(
    name="post",
    place=6,
    title="Post planner",
    icon=":material/campaign:",
    command="post 'Write a post for our new coffee' --platform instagram",
    purpose="Plans a post from your own measured results, keeps every rule you gave, and says when it cannot tell.",
    tour="With memory, the plan has a format, a time, a range and an outline from the café's best posts "
    "that keeps its rules. Without, it knows only the network's limits.",
    commands={
        "post": "Plan a post, check a draft, or ask about your results.",
        "posts": "The Post planner's profile, rules, results, calendar and reports.",
    },
    imports=("posts",),
    other_kinds=("profiles", "calendar"),
    waits_in=(("posts", "young"), ("rules", "desk:post")),
)
