"""The lessons' fixed pictures. They need matplotlib, so they never run in the browser."""
