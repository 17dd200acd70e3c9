"""The application: settings, the workflow and its three fronts."""
