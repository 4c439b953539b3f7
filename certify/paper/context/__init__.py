"""Which of a paper's lines a link may rest on. Nothing here looks inside a formula."""
