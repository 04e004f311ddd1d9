"""The machinery behind ``lpaikit book`` and ``lpaikit lab``. Only those commands are public."""
