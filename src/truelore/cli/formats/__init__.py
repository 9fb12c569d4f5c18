"""One module for each way of printing a report."""
