"""The application, its main window, menus and toolbar."""
