"""The records of the rigid-body core and their root, ``World``. There is no logic here."""
