"""Reading text files, normalisation, segmentation and character data."""
