"""Read trial-by-trial data in the forms that labs keep them."""
