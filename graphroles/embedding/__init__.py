"""Running a method's stages on a graph."""
