"""The machinery behind ``lpaikit book`` and ``lpaikit lab``. Only those commands are public."""

# Tells the Sphinx extension that it builds in a stage, and whether a "draft" or the "whole".
STAGE_VARIABLE = "LPAIKIT_STAGE"
