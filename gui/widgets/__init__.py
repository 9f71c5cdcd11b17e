"""Small pieces, colours and drawing that the views share."""
