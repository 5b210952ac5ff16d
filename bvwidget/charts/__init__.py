"""From a view to plain data, and that data as a picture. Nothing here touches a widget."""
