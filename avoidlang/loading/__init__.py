"""The front end and the checks in order, and the plug-ins that a user names."""
