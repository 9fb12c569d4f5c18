"""One module for each view. They lay out what the stages give, and decide nothing."""
