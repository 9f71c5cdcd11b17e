"""The dialogs, and the forms, tables and fields that they share."""
