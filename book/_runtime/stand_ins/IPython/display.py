def display(*args: object, **kwargs: object) -> None:
    raise NotImplementedError("The site has no IPython display. Set a widget's value instead.")


clear_output = display
