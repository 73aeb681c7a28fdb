"""From a post's characters to its tokens and words."""
