"""From a link and the lines in its scope to a claim, under the most general reading that the paper allows."""
