"""Where documents come from: folders, git repositories, web pages and sitemaps."""
