"""The charts' colours: the tints of style.css, which read on the light theme and on the dark."""

BLUE = "#327ddc"
AMBER = "#e69600"
GREY = "#808894"
RED = "#dc3545"
GREEN = "#1ea05a"
PURPLE = "#8c5ae1"
