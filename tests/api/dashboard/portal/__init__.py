"""The portal's pages. They lie here to share the dashboard's browser."""
