"""One module for each format of a document. Its `write(document, folder)` gives the file and its pictures."""
