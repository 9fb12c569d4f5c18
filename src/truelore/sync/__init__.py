"""Share knowledge with teammates through one exchange branch, losing no edit."""
