"""One function a pipeline stage: config in, folder out."""
