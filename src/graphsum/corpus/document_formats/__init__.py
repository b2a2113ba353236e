"""One file a format of documents. Each imports its library only when that format is met."""
