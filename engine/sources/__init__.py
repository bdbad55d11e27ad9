"""Where pictures come from: files, folders, videos, cameras and the drawing pad."""
