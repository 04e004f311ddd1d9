class InteractiveShell:
    pass
