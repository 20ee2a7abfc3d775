"""From a captioned corpus to weights."""
