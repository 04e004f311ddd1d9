"""The five colours of every figure and widget.

They are mid-tones, with 3:1 contrast on white and on the dark theme. They are for marks: text
takes the page's own colour.
"""

BLUE = "#3b86d1"
ORANGE = "#c9740a"
GREEN = "#2a9467"
RED = "#dd5050"
GREY = "#868e96"

# A style sheet that starts with this may use var(--lpai-blue) and the like.
CSS_VARIABLES = (
    f":root {{ --lpai-blue: {BLUE}; --lpai-orange: {ORANGE}; --lpai-green: {GREEN}; "
    f"--lpai-red: {RED}; --lpai-grey: {GREY}; --lpai-wash: {GREY}1a; }}\n"
)
